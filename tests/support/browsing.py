"""Checks on a page that a browser has open."""


def assert_fits_a_phone(page):
    """Also, axe-core must find nothing serious, in light or in dark mode."""
    from axe_playwright_python.sync_playwright import Axe

    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        faults = [(each["id"], each["nodes"][0]["html"]) for each in serious]
        assert not faults, (page.url, scheme, faults)
