MAX_LENGTH: int
ROLES: dict[str, int]
