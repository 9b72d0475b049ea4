from django import forms


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True
