"""The start of the `fieldcraft` program, as a process of its own."""

import gc

# Python's usual 700 would search for garbage hundreds of times during the imports, which make none.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def run() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    from fieldcraft.cli.app import main
    from fieldcraft.core.user_code import files_run

    try:
        main()
    finally:
        if not files_run:  # the garbage of a user's code may hold a file that has yet to be flushed
            gc.freeze()  # or Python takes a tenth of a second to take everything apart


if __name__ == "__main__":
    run()
