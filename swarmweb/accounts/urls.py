from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from swarmweb.accounts import views
from swarmweb.accounts.middleware import own_account

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("sign-in/<secret>/", views.use_link, name="sign_in_link"),
    path("sign-out/", own_account(LogoutView.as_view()), name="sign_out"),
]
