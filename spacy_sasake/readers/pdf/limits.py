"""Resource limits for one PDF, and the worker's exit statuses for exceeding them."""

MAX_MEMORY_MEGABYTES = 600
CPU_TIMEOUT_SECONDS = 30
# Applies to a worker that is blocked and cannot check its own CPU time.
WALL_TIMEOUT_SECONDS = 600

EXIT_OUT_OF_MEMORY, EXIT_TIMEOUT = 71, 72
