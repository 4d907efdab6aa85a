import sys

if __name__ == "__main__":
    try:
        from conformance.command import main
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error}; install the extra: pip install 'shader-translator[conformance]'")
    sys.exit(main())
