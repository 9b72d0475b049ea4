from django.db import connection


def test_a_nul_is_bad_input_where_the_database_refuses_it(api, pages):
    refused = connection.vendor == "postgresql"
    for path, otherwise in (("/runs/a%00b", 404), ("/costs?user=a%00b", 200)):
        assert api.http.get(path).status_code == (422 if refused else otherwise)
    assert pages.get("/costs/?user=a%00b").status_code == (400 if refused else 200)
