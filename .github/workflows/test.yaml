# The papers' data is downloaded. Tests that need ../shared or R skip.
name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - {python: "3.13", target: test}
          - {python: "3.12", target: test}
          - {python: "3.11", target: test}
          - {python: "3.11", target: test-oldest}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.target }}
