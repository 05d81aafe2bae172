# A GitHub Actions workflow that holds a project's frames to a budget, to reference pictures and to saved reports.
name: Frames

on: pull_request

permissions:
  contents: read

jobs:
  frames:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install rdscope
        env:
          REPOSITORY: ${{ vars.RDSCOPE_REPOSITORY }}
          COMMIT: ${{ vars.RDSCOPE_COMMIT }}
        run: |
          rustup toolchain install stable --profile minimal --target wasm32-unknown-unknown --no-self-update
          cargo +stable install --locked --git "$REPOSITORY" --rev "$COMMIT" replay-sidecar
      # The project's own script, which runs it under RenderDoc and leaves captures/NAME.rdc.
      - name: Capture the frames
        run: ci/capture-frames
      - name: Check the frames
        run: |
          rdscope check captures/*.rdc --budget ci/budget.toml \
            --reference ci/pictures --tolerance 2 --out results \
            --junit results/junit.xml --markdown "$GITHUB_STEP_SUMMARY"
      - name: Compare with the saved report
        if: ${{ !cancelled() }}
        run: |
          rdscope diff ci/scene.json captures/scene.rdc --fail-on draws=5%,texture_bytes=5%
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: frames
          path: results
