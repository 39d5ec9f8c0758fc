from playwright.sync_api import expect

LESSONS = {
    "Ellipses": "ellipses",
    "Slices": "slice",
    "Bands": "bands",
    "Smoothing": "smoothing",
    "How many?": "how-many",
    "Stuck chains": "paths",
    "Labels": "labels",
    "The gate": "gate",
}


def test_the_sampler_steps_plays_and_pauses_without_the_server(visit):
    tab, sent = visit("learn"), []
    tab.page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    tab.page.reload()
    plot = tab.plot("gibbs")
    caption = plot.locator(".gtitle")
    expect(caption).to_contain_text("Start")
    start, before = tab.traces("gibbs"), len(sent)

    def press(label):
        plot.locator(".updatemenu-button", has_text=label).click()

    press("Step")
    expect(caption).to_have_text("Sweep 1: each point picks an ellipse")
    colours = plot.locator(".point").evaluate_all("points => points.map(p => p.style.fill)")
    assert len(set(colours)) > 1 and tab.traces("gibbs")[1] == start[1]
    press("Step")
    expect(caption).to_have_text("Sweep 1: each ellipse refits its points")
    assert tab.traces("gibbs")[1] != start[1]
    press("Play")
    expect(caption).to_contain_text("burn-in")
    press("Pause")
    plot.page.wait_for_function(
        "p => !p._transitionData._frameQueue.length", arg=plot.element_handle()
    )
    assert "Sweep 80" not in caption.text_content()
    assert 0 < before == len(sent)
    # Plotly reports an interrupted animation by rejecting a promise with no reason.
    tab.faults[:] = [fault for fault in tab.faults if fault != "undefined"]


def test_every_lesson_has_a_figure_and_a_thing_to_try(visit):
    tab = visit("learn?lesson=Ellipses")
    for title, plot in LESSONS.items():
        tab.view(title)
        expect(tab.plot(f"lesson-{plot}").locator(".trace").first).to_be_attached()
        expect(tab.page.get_by_role("tabpanel", name=title)).to_contain_text("Try this.")
        expect(tab.page.get_by_test_id("stAlert")).to_have_count(0)
    drawn = tab.traces("lesson-gate")
    tab.redraw(tab.page.get_by_text("A step", exact=True).click, "lesson-gate")
    assert tab.traces("lesson-gate") != drawn


def test_a_malformed_link_gets_a_message_and_the_defaults(visit):
    tab = visit("learn?lesson=Bands&data=simulated&shape=spiral&rows=1e99")
    expect(tab.page.get_by_test_id("stAlert")).to_contain_text("'shape' cannot be 'spiral'")
    expect(tab.plot("gibbs").locator(".ytitle")).to_have_text("gag")
