"""The admin in the app's colours, with its logo and its words. The shades are those of static/css/base.css."""

_SHADES = (50, 100, 200, 300, 400, 500, 600, 700, 800, 900, 950)
_ACCENT = "#f1f1ff #e4e5ff #cfd0ff #b9bbff #a3a6ff #8184f5 #4a45d4 #3d39b3 #322f8f #282670 #14152b"
_GREY = "#f7f7f9 #f1f2f5 #e1e3e9 #c9ccd6 #9da3b4 #5d6374 #4b5163 #2d313d #20232c #181a21 #101116"
_LOGO = "/static/logo.svg"

UNFOLD = {
    "SITE_TITLE": "Swarmweb",
    "SITE_HEADER": "Swarmweb",
    "SITE_SUBHEADER": "Admin",
    "SITE_URL": "/",
    "SITE_ICON": _LOGO,
    "SITE_FAVICONS": [{"rel": "icon", "href": _LOGO}],
    "STYLES": ["/static/css/admin.css"],
    "BORDER_RADIUS": "6px",
    "COLORS": {
        "primary": dict(zip(map(str, _SHADES), _ACCENT.split(), strict=True)),
        "base": dict(zip(map(str, _SHADES), _GREY.split(), strict=True)),
    },
    "SIDEBAR": {"navigation": "swarmweb.admin_menu.menu"},
    "ACCOUNT": {"navigation": [{"title": "Your account", "link": "/account/"}]},
}
