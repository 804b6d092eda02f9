# NOT YET RUN. Builds the ESP-IDF and Zephyr glue in their makers' containers, which the tests cannot do from packages.
name: SDKs

on: workflow_dispatch

permissions:
  contents: read

jobs:
  generate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - run: byname build examples/contacts.csv -o byname-out
      - uses: actions/upload-artifact@v4
        with:
          name: byname-out
          path: byname-out

  esp-idf:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        idf: [release-v5.3, release-v5.5, release-v6.0]
        target: [esp32, esp32s3]
        backend: [native, tflm]
    container: espressif/idf:${{ matrix.idf }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Build the test firmware through byname, and then the example
        run: |
          . "$IDF_PATH/export.sh"
          python -m venv /tmp/byname
          /tmp/byname/bin/pip install .
          /tmp/byname/bin/byname build examples/contacts.csv --target ${{ matrix.target }} --backend ${{ matrix.backend }}
          test -s byname-out/firmware.bin
          idf.py -C byname-out/examples/esp-idf set-target ${{ matrix.target }} build

  zephyr:
    needs: generate
    runs-on: ubuntu-24.04
    container: ghcr.io/zephyrproject-rtos/ci-base:main
    env:
      CMAKE_PREFIX_PATH: /opt/toolchains
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: byname-out
          path: byname-out
      - name: Fetch Zephyr and its Arm compiler
        run: |
          west init -o=--depth=1 --mr v4.2.0 .
          west update --narrow -o=--depth=1 cmsis cmsis_6 hal_nordic
          west sdk install -b /opt/toolchains -t arm-zephyr-eabi
      - run: west build -b nrf52840dk/nrf52840 byname-out/examples/zephyr
