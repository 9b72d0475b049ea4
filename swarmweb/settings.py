import os
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from pydantic import NonNegativeInt, PositiveFloat

from swarmweb.environment import Environment
from swarmweb.home import data_folder, secret_key

# On a busy machine, BLAS's spinning threads made training the local classifier twenty times slower than one thread.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

env = Environment()
_POSTGRES = ("postgres://", "postgresql://")
_HTTP = ("http://", "https://")

HOME = data_folder()
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = env.str("SECRET_KEY", "") or secret_key(HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("ALLOWED_HOSTS", default=[])]

# Where people reach the app, when that is through a proxy. An https address turns on all that TLS allows.
PUBLIC_URL = env.str("PUBLIC_URL", "").rstrip("/")
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
        raise ImproperlyConfigured("SWARMWEB_PUBLIC_URL is an address with no path, such as https://swarm.example.com.")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

DATABASE_URL = env.address("DATABASE_URL", *_POSTGRES, "sqlite:///")
_database: dict[str, Any] = env.db_url_config(DATABASE_URL) if DATABASE_URL else {"NAME": HOME / "swarmweb.sqlite3"}
_database.setdefault("ENGINE", "django.db.backends.sqlite3")
_ON_SQLITE = _database["ENGINE"].endswith("sqlite3")
if _ON_SQLITE:
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "cached_statements": 512,  # A bulk statement differs with its number of rows.
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-8000; PRAGMA wal_autocheckpoint=4000"
        ),
    }
else:
    # A worker that freezes inside a transaction must not keep the engine's lock from the others.
    _database.setdefault("OPTIONS", {}).setdefault("options", "-c idle_in_transaction_session_timeout=10000")
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_beside_database = f"sqlite:///{HOME / 'huey.sqlite3'}" if _ON_SQLITE else DATABASE_URL
QUEUE_URL = env.address("QUEUE_URL", "redis://", "rediss://", *_POSTGRES, "sqlite:///") or _beside_database
LEASE_SECONDS = env.checked("LEASE_SECONDS", PositiveFloat, 15.0)
CALL_TIMEOUT_SECONDS = env.checked("CALL_TIMEOUT_SECONDS", PositiveFloat, 600.0)

ALERT_WEBHOOK_URL = env.address("ALERT_WEBHOOK_URL", *_HTTP)
RETENTION_DAYS = env.checked("RETENTION_DAYS", NonNegativeInt, 0)
OTLP_ENDPOINT = env.address("OTLP_ENDPOINT", *_HTTP)
OTLP_CONTENT = env.checked("OTLP_CONTENT", bool, False)

INSTALLED_APPS = [
    "django.contrib.admin.apps.SimpleAdminConfig",  # urls.py finds the admin pages, so that commands need not.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "ninja",
    "swarmweb.accounts",
    "runs",
    "evals",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "swarmweb.policy.ContentSecurityPolicy",
    "swarmweb.serving.static_files",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "swarmweb.accounts.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "swarmweb.unstorable.RefuseUnstorable",
]
ROOT_URLCONF = "swarmweb.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "runs.views.banners.cap_banners",
            ],
            "builtins": [
                "runs.templatetags.figures",
                "runs.templatetags.prose",
                "runs.templatetags.roles",
                "runs.templatetags.swarms",
                "swarmweb.navigation",
                "django.contrib.humanize.templatetags.humanize",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
SERVESTATIC_USE_FINDERS = True

LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign_in"
# Cookies are shared by every port of a host, and other Django apps may run on this one.
SESSION_COOKIE_NAME = "swarmweb_session"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "swarmweb.formats"

_log_format = env.checked("LOG_FORMAT", Literal["text", "json"], "text")
_log_level = env.checked("LOG_LEVEL", Literal["debug", "info", "warning", "error", "critical"], "warning")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": "runs.engine.logs.TextLines"}, "json": {"()": "runs.engine.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "runs": {"level": _log_level.upper()},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
    },
}
