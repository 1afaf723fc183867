"""The releases of the AWS provider that are sampled, and of Terraform that runs them."""

TERRAFORM = "1.15.5"

# The first and the last release of each major that conda-forge has, oldest first.
SAMPLED = [
    "3.0.0",
    "3.74.1",
    "4.0.0",
    "4.67.0",
    "5.16.0",
    "5.100.0",
    "6.0.0",
    "6.46.0",
]
NEWEST = SAMPLED[-1]
# The last release of each major that has ended, whether or not it is sampled.
FINAL = ["3.76.1", "4.67.0", "5.100.0"]
# Those whose validators are probed.
PROBED = ["5.100.0", NEWEST]


def mask(versions: set[str]) -> str:
    """A set of sampled versions in hexadecimal, with the oldest as the lowest bit."""
    bits = sum(1 << SAMPLED.index(version) for version in versions)
    return f"{bits:x}" if bits else ""
