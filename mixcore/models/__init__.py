"""Models: frozen specifications that can run a chain and give the conditional mixture."""
