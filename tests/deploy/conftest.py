import os

import pytest

from tests.deploy.engines import mariadb_server


@pytest.fixture(scope="session")
def mariadb():
    with mariadb_server() as connection:
        yield connection


@pytest.fixture(scope="session")
def postgres():
    """A connection to the throw-away cluster. Tests make only temporary tables in it."""
    address = os.environ.get("REJECTCORE_TEST_POSTGRES")
    if not address:
        pytest.skip("needs PostgreSQL: install it or micromamba, and run make test")
    import psycopg

    with psycopg.connect(address, autocommit=True) as connection:
        yield connection
