import pytest

from tests.conversation.test_real_failures import FILES
from tests.support import Project


@pytest.fixture
def acme(tmp_path):
    project = Project.init(tmp_path / "with space")
    for path, content in FILES.items():
        project.write(path, content)
    project.commit()
    return project
