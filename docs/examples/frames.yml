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
      # The variables hold the address of rdscope's repository, and a release's version, such as 0.1.0.
      - name: Install rdscope
        env:
          REPOSITORY: ${{ vars.RDSCOPE_REPOSITORY }}
          VERSION: ${{ vars.RDSCOPE_VERSION }}
        run: |
          cd "$RUNNER_TEMP"
          name=rdscope-$VERSION-x86_64-unknown-linux-gnu
          curl -fsSL --remote-name-all "$REPOSITORY/releases/download/v$VERSION/$name.tar.gz"{,.sha256}
          sha256sum --check "$name.tar.gz.sha256"
          tar -xzf "$name.tar.gz"
          echo "$PWD/$name" >>"$GITHUB_PATH"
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
