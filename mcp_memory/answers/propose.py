"""`memory_propose`."""

from mcp_memory.answers.reply import Reply
from mcp_memory.intake import proposals, rescoping
from mcp_memory.intake.receipt import Proposal
from mcp_memory.replies import receipts
from mcp_memory.repo.scope import Target
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace


def propose(workspace: Workspace, viewer: Viewer, target: Target, proposal: Proposal) -> Reply:
    if proposal.rescopes:
        data = receipts.of_rescoping(rescoping.rescope(workspace, viewer, proposal))
        return Reply(data["text"], lambda: data)
    receipt = proposals.propose(workspace, viewer, target, proposal)
    return Reply(receipts.render(receipt), lambda: receipts.as_data(receipt))
