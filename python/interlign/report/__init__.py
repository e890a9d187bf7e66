"""Self-contained HTML pages that show a result."""

from interlign.report.documents import write_report as write_report
from interlign.report.grids import write_grids as write_grids
