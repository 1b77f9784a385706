site_name: Vestigia manual
site_dir: src/vestigia/web/manual
strict: true
use_directory_urls: false # So that it also opens from a folder
hooks: [tools/manual_pages.py]
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
extra: {generator: false}
extra_css: [manual.css]

theme:
  name: material
  font: false # It would be fetched from the network
  logo: images/icon.svg
  favicon: images/icon.svg
  palette: {primary: black}
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      enable_inventory: false
      handlers:
        python:
          paths: [src]
          options:
            allow_inspection: false # Read, never imported: a build has none of the dependencies
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false

nav:
  - Examiners:
      - index.md
      - install.md
      - first-case.md
      - examiners/collection.md
      - examiners/photographs.md
      - examiners/search.md
      - examiners/compare.md
      - examiners/cases.md
      - examiners/intelligence.md
      - examiners/validate.md
      - glossary.md
  - Researchers:
      - researchers/python.md
      - researchers/error-rates.md
      - researchers/decisions.md
      - researchers/trails.md
      - researchers/veins.md
      - researchers/fusion.md
      - researchers/extending.md
      - researchers/cluster.md
      - researchers/http.md
  - Reference:
      - reference/commands.md
      - reference/output.md
      - reference/python.md
      - reference/inputs.md
      - reference/manifests.md
      - reference/filters.md
      - reference/recipes.md
      - reference/galleries.md
      - reference/marks.md
      - reference/casework.md
      - reference/validate.md
      - reference/error-rates.md
  - Methods:
      - Shoe marks: methods/shoe-marks.md
      - Reading a photograph: methods/captures.md
      - Unsolved scenes: methods/intelligence.md
      - The tread network: methods/network.md
      - Rulers: methods/rulers.md
      - Wear: methods/wear.md
      - Trails: methods/trails.md
      - Hand veins: methods/veins.md
      - Fusion: methods/fusion.md
  - Validation:
      - Shoe marks: validation/shoe-marks.md
      - Captures and rulers: validation/captures.md
      - Unsolved scenes and leads: validation/intelligence.md
      - Trails: validation/trails.md
      - Hand veins: validation/veins.md
      - Fusion: validation/fusion.md
      - Thresholds: validation/decisions.md
      - Casework: validation/casework.md
      - Galleries and speed: validation/galleries.md
      - Windows and installation: validation/windows.md
  - Developers:
      - development.md
      - benchmarks.md
      - changelog.md
