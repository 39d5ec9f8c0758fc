"""Results that stand on their own: a report, a figure's page and a script."""

from mixcore.export.page import figure_page
from mixcore.export.python import Origin, script
from mixcore.export.reporting import report
from mixcore.export.view import View

__all__ = ["Origin", "View", "figure_page", "report", "script"]
