"""Shorthands for the Admin page."""

from playwright.async_api import expect


async def act(tab, opener, verb, fields=(), toggle=(), error=None, title=None):
    """Open a dialog, fill it in and confirm. With `error`, expect that and cancel."""
    await tab.press(opener, exact=True)
    dialog = tab.role("dialog", title or opener)
    for label in fields:
        await dialog.get_by_label(label, exact=True).fill(fields[label])
    for team in toggle:
        await dialog.get_by_label(team).click()
    await dialog.get_by_role("button", name=verb, exact=True).click()
    if error:
        await expect(dialog.get_by_role("alert")).to_contain_text(error)
        await tab.press("Cancel")
    await expect(dialog).to_have_count(0)


async def view(tab, name):
    await tab.role("navigation", "Admin").get_by_role("link", name=name).click()


async def shown_key(tab):
    """Read the new key from its dialog, and close that."""
    key = await tab.role("dialog", "New key").locator("code").inner_text()
    await tab.press("I have saved it")
    return key
