from typing import Any

from django import forms


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class NamedForm(forms.Form):
    name = forms.CharField(max_length=100)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""


class UploadForm(NamedForm):
    uploads = forms.Field(
        label="Files", widget=SeveralFiles, help_text="A zip, or documents: Markdown, text, PDF or docx."
    )


class RegisterForm(NamedForm):
    path = forms.CharField(
        label="Folder on the server", required=False, widget=forms.TextInput({"placeholder": "/srv/code/shop"})
    )
    git_url = forms.CharField(
        label="Or a git URL",
        required=False,
        widget=forms.TextInput({"placeholder": "https://github.com/pallets/flask.git"}),
        help_text="It is cloned with the server's own git credentials.",
    )
