"""What picks actions: searches, learned policies, people and users' own agents."""

from .base import Controller
from .own.errors import RUNS_CODE, AgentError, AgentTimeout
from .own.policies import policy_agent
from .registry import HUMAN, available_controllers, listing, make_controller, missing_capability
