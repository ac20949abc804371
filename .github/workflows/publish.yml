# Rebuilds the site and deploys it. Under Settings > Pages, set the source to GitHub Actions.
name: Publish

on:
  push:
    branches: [main, master]
  schedule:
    # Runs that are due on the hour are the likeliest to be late or dropped. In a public
    # repository, GitHub disables a schedule after 60 days without activity.
    - cron: "23 5 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: publish
  cancel-in-progress: false

jobs:
  # The only job that runs the project's code, and it can write nothing.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }} # the tip, which has the history of the run before
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
          python -m pip install -r requirements.txt
      - name: Build
        run: labpress build --history history.jsonl
        # For a URL that holds ${DATA_TOKEN}:
        # env:
        #   DATA_TOKEN: ${{ secrets.DATA_TOKEN }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - uses: actions/upload-artifact@v7
        with:
          name: history
          path: history.jsonl

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

  history:
    needs: deploy
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }}
      - uses: actions/download-artifact@v8
        with:
          name: history
      - name: Keep the history
        run: |
          git add history.jsonl
          if ! git diff --cached --quiet; then
            git config user.name "github-actions[bot]"
            git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
            git commit -m "Record the published values"
            git push
          fi
