from pathlib import PurePosixPath

from django import forms

from runs.forms.widgets import SeveralFiles


class UploadForm(forms.Form):
    name = forms.CharField(max_length=100)
    uploads = forms.Field(
        label="Files", widget=SeveralFiles, help_text="A zip, or documents: Markdown, text, PDF or docx."
    )


class RegisterForm(forms.Form):
    path = forms.CharField(
        label="Folder on the server", required=False, widget=forms.TextInput({"placeholder": "/srv/code/shop"})
    )
    git_url = forms.CharField(
        label="Or a git URL",
        required=False,
        widget=forms.TextInput({"placeholder": "https://github.com/pallets/flask.git"}),
        help_text="It is cloned with the server's own git credentials.",
    )
    name = forms.CharField(max_length=100, required=False, help_text="If empty, that of the folder or the repository.")

    def clean_name(self) -> str:
        source = self.cleaned_data.get("path") or self.cleaned_data.get("git_url", "")
        return self.cleaned_data["name"] or PurePosixPath(source).name.removesuffix(".git")
