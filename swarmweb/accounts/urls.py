from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from swarmweb.accounts import account_page, views
from swarmweb.accounts.middleware import own_account
from swarmweb.accounts.throttle import ThrottledSignIn

urlpatterns = [
    path(
        "sign-in/", LoginView.as_view(template_name="accounts/sign_in.html", form_class=ThrottledSignIn), name="sign_in"
    ),
    path("sign-in/<secret>/", views.use_link, name="sign_in_link"),
    path("sign-out/", own_account(LogoutView.as_view()), name="sign_out"),
    path("account/", account_page.account, name="account"),
    path("account/tokens/<int:token_id>/revoke/", account_page.revoke_token, name="revoke_token"),
]
