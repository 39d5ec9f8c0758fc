"""The pages. Each module has a `page` function, which `app/main.py` lists."""
