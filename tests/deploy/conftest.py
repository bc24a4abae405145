import os

import pytest


@pytest.fixture(scope="session")
def postgres():
    """A connection to the throw-away cluster. Tests make only temporary tables in it."""
    address = os.environ.get("REJECTCORE_TEST_POSTGRES")
    if not address:
        pytest.skip("needs PostgreSQL: run the tests through .ci/postgres")
    import psycopg

    with psycopg.connect(address, autocommit=True) as connection:
        yield connection
