"""Everything that needs torch. Import its modules only after `require_extra("train", ...)`."""
