# Made by `python -m croptwin.api.openapi_file`. Change the code, not this file.
openapi: 3.0.3
info:
  description: Crop maps from hyperspectral or multispectral imagery and a few labelled fields. Register a scene and labels,
    run `train`, then `classify`. Jobs follow OGC API - Processes.
  title: croptwin
  version: 0.1.0
security:
- key: []
paths:
  /v1/scenes:
    post:
      operationId: create_scene
      summary: Register imagery
      tags:
      - scenes
      parameters:
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SceneUpload'
          application/json:
            schema:
              $ref: '#/components/schemas/SceneReference'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scene'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    get:
      operationId: list_scenes
      summary: List your scenes
      tags:
      - scenes
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: As in the `next` link.
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScenesPage'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/labels:
    post:
      operationId: create_labels
      summary: Register labelled fields, points or pixels
      tags:
      - labels
      parameters:
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/LabelsUpload'
          application/json:
            schema:
              $ref: '#/components/schemas/LabelsReference'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Labels'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    get:
      operationId: list_labels
      summary: List your labels
      tags:
      - labels
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: As in the `next` link.
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelsPage'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/fields:
    post:
      operationId: create_fields
      summary: Register field boundaries
      tags:
      - fields
      parameters:
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/FieldsUpload'
          application/json:
            schema:
              $ref: '#/components/schemas/FieldsReference'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fields'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    get:
      operationId: list_fields
      summary: List your fields
      tags:
      - fields
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: As in the `next` link.
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FieldsPage'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/models:
    post:
      operationId: create_model
      summary: Register a model that was trained elsewhere
      tags:
      - models
      parameters:
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ModelUpload'
          application/json:
            schema:
              $ref: '#/components/schemas/ModelReference'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    get:
      operationId: list_models
      summary: List your models
      tags:
      - models
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: As in the `next` link.
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelsPage'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/scenes/{id}:
    get:
      operationId: get_scene
      summary: Show one of your scenes
      tags:
      - scenes
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scene'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    delete:
      operationId: delete_scene
      summary: Delete it and its files, unless a job needs it
      tags:
      - scenes
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '204':
          description: No content
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/scenes/{id}/files/{name}:
    get:
      operationId: download_scene_file
      summary: Download a file
      tags:
      - scenes
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: path
        name: name
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '206':
          description: Partial content
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/labels/{id}:
    get:
      operationId: get_labels
      summary: Show one of your labels
      tags:
      - labels
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Labels'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    delete:
      operationId: delete_labels
      summary: Delete it and its files, unless a job needs it
      tags:
      - labels
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '204':
          description: No content
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/fields/{id}:
    get:
      operationId: get_fields
      summary: Show one of your fields
      tags:
      - fields
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fields'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    delete:
      operationId: delete_fields
      summary: Delete it and its files, unless a job needs it
      tags:
      - fields
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '204':
          description: No content
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/models/{id}:
    get:
      operationId: get_model
      summary: Show one of your models
      tags:
      - models
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    delete:
      operationId: delete_model
      summary: Delete it and its files, unless a job needs it
      tags:
      - models
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '204':
          description: No content
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/models/{id}/files/{name}:
    get:
      operationId: download_model_file
      summary: Download a file
      tags:
      - models
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: path
        name: name
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '206':
          description: Partial content
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/maps:
    get:
      operationId: list_maps
      summary: List your maps
      tags:
      - maps
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: As in the `next` link.
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MapsPage'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/maps/{id}:
    get:
      operationId: get_map
      summary: Show one of your maps
      tags:
      - maps
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Map'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    delete:
      operationId: delete_map
      summary: Delete it and its files, unless a job needs it
      tags:
      - maps
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '204':
          description: No content
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/maps/{id}/files/{name}:
    get:
      operationId: download_map_file
      summary: Download a file
      tags:
      - maps
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: path
        name: name
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '206':
          description: Partial content
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/reports:
    get:
      operationId: list_reports
      summary: List your reports
      tags:
      - reports
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: As in the `next` link.
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReportsPage'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/reports/{id}:
    get:
      operationId: get_report
      summary: Show one of your reports
      tags:
      - reports
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Report'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    delete:
      operationId: delete_report
      summary: Delete it and its files, unless a job needs it
      tags:
      - reports
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '204':
          description: No content
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/reports/{id}/files/{name}:
    get:
      operationId: download_report_file
      summary: Download a file
      tags:
      - reports
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: path
        name: name
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '206':
          description: Partial content
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/maps/{id}/tiles/{layer}:
    get:
      operationId: get_tilejson
      summary: 'TileJSON of a layer: classes, confidence, novelty'
      tags:
      - maps
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: path
        name: layer
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TileJSON'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/maps/{id}/tiles/{layer}/{z}/{x}/{y}.png:
    get:
      operationId: get_tile
      summary: An XYZ tile in Web Mercator
      tags:
      - maps
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: path
        name: layer
        required: true
        schema:
          type: string
      - in: path
        name: z
        required: true
        schema:
          type: integer
      - in: path
        name: x
        required: true
        schema:
          type: integer
      - in: path
        name: y
        required: true
        schema:
          type: integer
      responses:
        '200':
          description: Ok
          content:
            image/png:
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/maps/{id}/stac:
    get:
      operationId: get_stac_item
      summary: The map as a STAC Item
      tags:
      - maps
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/geo+json:
              schema:
                type: object
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/shared/{token}/files/{name}:
    get:
      operationId: download_shared_file
      summary: Download a file
      tags:
      - signed links
      security: []
      parameters:
      - in: path
        name: token
        required: true
        schema:
          type: string
      - in: path
        name: name
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '206':
          description: Partial content
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/shared/{token}/tiles:
    get:
      operationId: get_shared_tilejson
      summary: TileJSON of a layer
      tags:
      - signed links
      security: []
      parameters:
      - in: path
        name: token
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TileJSON'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/shared/{token}/tiles/{z}/{x}/{y}.png:
    get:
      operationId: get_shared_tile
      summary: An XYZ tile
      tags:
      - signed links
      security: []
      parameters:
      - in: path
        name: token
        required: true
        schema:
          type: string
      - in: path
        name: z
        required: true
        schema:
          type: integer
      - in: path
        name: x
        required: true
        schema:
          type: integer
      - in: path
        name: y
        required: true
        schema:
          type: integer
      responses:
        '200':
          description: Ok
          content:
            image/png:
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/scenes/{id}/signed-links:
    get:
      operationId: sign_scene_links
      summary: Expiring links to a scene's files that need no key
      tags:
      - signed links
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: query
        name: seconds
        schema:
          type: integer
          default: 3600
          minimum: 1
          maximum: 2592000
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SignedLinks'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/models/{id}/signed-links:
    get:
      operationId: sign_model_links
      summary: Expiring links to a model's files that need no key
      tags:
      - signed links
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: query
        name: seconds
        schema:
          type: integer
          default: 3600
          minimum: 1
          maximum: 2592000
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SignedLinks'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/maps/{id}/signed-links:
    get:
      operationId: sign_map_links
      summary: Expiring links to a map's files that need no key
      tags:
      - signed links
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: query
        name: seconds
        schema:
          type: integer
          default: 3600
          minimum: 1
          maximum: 2592000
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SignedLinks'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/reports/{id}/signed-links:
    get:
      operationId: sign_report_links
      summary: Expiring links to a report's files that need no key
      tags:
      - signed links
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: query
        name: seconds
        schema:
          type: integer
          default: 3600
          minimum: 1
          maximum: 2592000
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SignedLinks'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/processes:
    get:
      operationId: list_processes
      summary: List the processes
      tags:
      - processes
      security: []
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProcessesPage'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/processes/{process}:
    get:
      operationId: describe_process
      summary: Describe inputs and outputs
      tags:
      - processes
      security: []
      parameters:
      - in: path
        name: process
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProcessDescription'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/processes/extract-features/execution:
    post:
      operationId: extract_features
      summary: Compute spatial and spectral features
      tags:
      - processes
      parameters:
      - in: header
        schema:
          type: string
        name: Prefer
        description: '`wait=N` holds the reply until the job ends, for 50 s at most.'
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ExtractFeaturesRequest'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobStatus'
        '200':
          description: Ok
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  $ref: '#/components/schemas/File'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/processes/train/execution:
    post:
      operationId: train
      summary: Train a model on labelled scenes, and measure its accuracy
      tags:
      - processes
      parameters:
      - in: header
        schema:
          type: string
        name: Prefer
        description: '`wait=N` holds the reply until the job ends, for 50 s at most.'
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainRequest'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobStatus'
        '200':
          description: Ok
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  $ref: '#/components/schemas/File'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/processes/classify/execution:
    post:
      operationId: classify
      summary: Make a crop map of a scene
      tags:
      - processes
      parameters:
      - in: header
        schema:
          type: string
        name: Prefer
        description: '`wait=N` holds the reply until the job ends, for 50 s at most.'
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifyRequest'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobStatus'
        '200':
          description: Ok
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  $ref: '#/components/schemas/File'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/processes/evaluate/execution:
    post:
      operationId: evaluate
      summary: Score a map against independent labels
      tags:
      - processes
      parameters:
      - in: header
        schema:
          type: string
        name: Prefer
        description: '`wait=N` holds the reply until the job ends, for 50 s at most.'
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluateRequest'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobStatus'
        '200':
          description: Ok
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  $ref: '#/components/schemas/File'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/processes/compare/execution:
    post:
      operationId: compare
      summary: Run several configurations on the same folds
      tags:
      - processes
      parameters:
      - in: header
        schema:
          type: string
        name: Prefer
        description: '`wait=N` holds the reply until the job ends, for 50 s at most.'
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompareRequest'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobStatus'
        '200':
          description: Ok
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  $ref: '#/components/schemas/File'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/processes/sample-points/execution:
    post:
      operationId: sample_points
      summary: Draw a stratified sample of points at which to check a map
      tags:
      - processes
      parameters:
      - in: header
        schema:
          type: string
        name: Prefer
        description: '`wait=N` holds the reply until the job ends, for 50 s at most.'
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SamplePointsRequest'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobStatus'
        '200':
          description: Ok
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  $ref: '#/components/schemas/File'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/processes/{process}/execution:
    post:
      operationId: execute
      summary: Submit a job
      tags:
      - processes
      parameters:
      - in: path
        name: process
        required: true
        schema:
          type: string
      - in: header
        schema:
          type: string
        name: Prefer
        description: '`wait=N` holds the reply until the job ends, for 50 s at most.'
      - in: header
        schema:
          type: string
        name: Idempotency-Key
        description: Sent again with the same request, it makes nothing new.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Execute'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobStatus'
        '200':
          description: Ok
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  $ref: '#/components/schemas/File'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/jobs:
    get:
      operationId: list_jobs
      summary: List your jobs
      tags:
      - jobs
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: As in the `next` link.
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        required: false
      - in: query
        name: status
        description: Jobs with any of these statuses.
        schema:
          type: array
          items:
            type: string
            enum:
            - accepted
            - running
            - successful
            - failed
            - dismissed
        required: false
        explode: true
        style: form
      - in: query
        name: processID
        description: Jobs of any of these processes.
        schema:
          type: array
          items:
            type: string
            enum:
            - extract-features
            - train
            - classify
            - evaluate
            - compare
            - sample-points
        required: false
        explode: true
        style: form
      - in: query
        name: tag
        description: Jobs with all of these tags. Repeat it for each.
        schema:
          type: array
          maxItems: 32
          items:
            type: string
            minLength: 1
            maxLength: 200
        required: false
        explode: true
        style: form
      - in: query
        name: datetime
        description: 'When the job was submitted: a date, or start/end with .. for open.'
        schema:
          type: string
        required: false
      - in: query
        name: type
        schema:
          type: string
          enum:
          - process
        required: false
      - in: query
        name: f
        schema:
          type: string
          enum:
          - json
        required: false
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobsPage'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/jobs/{id}:
    get:
      operationId: get_job
      summary: Show a job's status and progress
      tags:
      - jobs
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: header
        schema:
          type: string
        name: Prefer
        description: '`wait=N` holds the reply until the job ends, for 50 s at most.'
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobStatus'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
    delete:
      operationId: dismiss
      summary: Dismiss a job; what a finished job made is kept
      tags:
      - jobs
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobStatus'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/jobs/{id}/results:
    get:
      operationId: get_results
      summary: Link to each output of a job
      tags:
      - jobs
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      - in: header
        schema:
          type: string
        name: Prefer
        description: '`wait=N` holds the reply until the job ends, for 50 s at most.'
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  $ref: '#/components/schemas/File'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/:
    get:
      operationId: landing
      summary: Link to everything else
      tags:
      - service
      security: []
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Landing'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/conformance:
    get:
      operationId: conformance
      summary: List the OGC conformance classes
      tags:
      - service
      security: []
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Conformance'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/openapi.json:
    get:
      operationId: openapi
      summary: This document
      tags:
      - service
      security: []
      responses:
        '200':
          description: Ok
          content:
            application/vnd.oai.openapi+json;version=3.0:
              schema:
                type: object
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/docs:
    get:
      operationId: docs
      summary: This document, as a page that works offline
      tags:
      - service
      security: []
      responses:
        '200':
          description: Ok
          content:
            text/html:
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/docs/{name}:
    get:
      operationId: docs_file
      summary: The page's script and style
      tags:
      - service
      security: []
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Ok
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '206':
          description: Partial content
          content:
            '*/*':
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/health:
    get:
      operationId: health
      summary: Whether this process is alive
      tags:
      - service
      security: []
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/ready:
    get:
      operationId: ready
      summary: Whether the database, the broker and storage work
      tags:
      - service
      security: []
      responses:
        '200':
          description: Ok
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /v1/metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics, for keys of the default tenant
      tags:
      - service
      responses:
        '200':
          description: Ok
          content:
            text/plain:
              schema:
                type: string
                format: binary
        '304':
          description: Not modified
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
components:
  schemas:
    Problem:
      type: object
      properties:
        type:
          type: string
          description: Stable. It ends with the problem's name.
        title:
          type: string
        status:
          type: integer
        detail:
          type: string
          description: What was wrong, and what to do.
        request_id:
          type: string
          description: Finds the request in the server's log.
      required:
      - detail
      - status
      - title
      - type
      additionalProperties: false
    SceneUpload:
      type: object
      properties:
        name:
          type: string
          maxLength: 255
          description: Your own name for it.
        file:
          type: array
          items:
            type: string
            format: binary
        bands:
          type: array
          default: []
          maxItems: 4096
          description: 'The bands to use: names, numbers from 1, ranges (5-40) or 450-900nm.'
          items:
            type: string
        band_names:
          type: array
          default: []
          maxItems: 4096
          description: Names for bands whose files give none.
          items:
            type: string
        wavelengths:
          type: array
          default: []
          maxItems: 4096
          description: A wavelength for each band, in nanometres or micrometres.
          items:
            type: number
            minimum: 0.0
        dates:
          type: array
          default: []
          maxItems: 4096
          description: The scene's dates (YYYY-MM-DD), in the order of its bands.
          items:
            type: string
            format: date
        variables:
          type: array
          default: []
          maxItems: 4096
          description: The arrays of a MATLAB file, variables of a NetCDF file or assets of an Item.
          items:
            type: string
        band_axis:
          type: string
          default: auto
          enum:
          - auto
          - first
          - last
          description: Where the bands are in a MATLAB or .npy array.
        combine:
          type: string
          default: auto
          enum:
          - auto
          - stack
          - mosaic
          description: Whether files with like bands are more bands, or more ground.
        area:
          default: null
          description: 'The area of interest: west,south,east,north, or GeoJSON polygons, inline or by href.'
          nullable: true
        area_crs:
          type: string
          default: null
          pattern: ^((EPSG|epsg):\d{4,6}|scene)$
          description: The CRS of `area`, as EPSG:code or `scene`. By default longitude and latitude.
          nullable: true
        nodata:
          default: auto
          description: The stored value that means missing. `auto` reads tags and finds borders; `none` keeps all.
        value_scale:
          type: number
          default: null
          description: Multiplies stored values, in place of the files' own scale.
          nullable: true
        value_offset:
          type: number
          default: null
          description: Is added after scaling, in place of the files' offset.
          nullable: true
        cloud_mask:
          type: array
          default:
          - auto
          maxItems: 4096
          description: '`auto` applies a product''s SCL or QA_PIXEL band and `none` does not; or the hrefs of rasters of clouds.'
          items:
            type: string
      required:
      - file
      additionalProperties: true
    SceneReference:
      type: object
      properties:
        name:
          type: string
          maxLength: 255
          description: Your own name for it.
        href:
          type: array
          minItems: 1
          maxItems: 5000
          description: A path under the import roots, an https:// or s3:// URL, or a list of them.
          items:
            type: string
            minLength: 1
            maxLength: 8192
        hrefs:
          type: array
          minItems: 1
          maxItems: 5000
          description: The same as `href`.
          items:
            type: string
            minLength: 1
            maxLength: 8192
        items:
          type: array
          minItems: 1
          maxItems: 5000
          description: STAC Items, inline or by href.
          items: {}
        bands:
          type: array
          default: []
          maxItems: 4096
          description: 'The bands to use: names, numbers from 1, ranges (5-40) or 450-900nm.'
          items:
            type: string
        band_names:
          type: array
          default: []
          maxItems: 4096
          description: Names for bands whose files give none.
          items:
            type: string
        wavelengths:
          type: array
          default: []
          maxItems: 4096
          description: A wavelength for each band, in nanometres or micrometres.
          items:
            type: number
            minimum: 0.0
        dates:
          type: array
          default: []
          maxItems: 4096
          description: The scene's dates (YYYY-MM-DD), in the order of its bands.
          items:
            type: string
            format: date
        variables:
          type: array
          default: []
          maxItems: 4096
          description: The arrays of a MATLAB file, variables of a NetCDF file or assets of an Item.
          items:
            type: string
        band_axis:
          type: string
          default: auto
          enum:
          - auto
          - first
          - last
          description: Where the bands are in a MATLAB or .npy array.
        combine:
          type: string
          default: auto
          enum:
          - auto
          - stack
          - mosaic
          description: Whether files with like bands are more bands, or more ground.
        area:
          default: null
          description: 'The area of interest: west,south,east,north, or GeoJSON polygons, inline or by href.'
          nullable: true
        area_crs:
          type: string
          default: null
          pattern: ^((EPSG|epsg):\d{4,6}|scene)$
          description: The CRS of `area`, as EPSG:code or `scene`. By default longitude and latitude.
          nullable: true
        nodata:
          default: auto
          description: The stored value that means missing. `auto` reads tags and finds borders; `none` keeps all.
        value_scale:
          type: number
          default: null
          description: Multiplies stored values, in place of the files' own scale.
          nullable: true
        value_offset:
          type: number
          default: null
          description: Is added after scaling, in place of the files' offset.
          nullable: true
        cloud_mask:
          type: array
          default:
          - auto
          maxItems: 4096
          description: '`auto` applies a product''s SCL or QA_PIXEL band and `none` does not; or the hrefs of rasters of clouds.'
          items:
            type: string
      additionalProperties: true
    File:
      type: object
      properties:
        href:
          type: string
        type:
          type: string
        size_bytes:
          type: integer
        id:
          type: string
          description: Where this output is a resource.
      required:
      - href
      - type
      additionalProperties: false
    Link:
      type: object
      properties:
        href:
          type: string
        rel:
          type: string
        type:
          type: string
      required:
      - href
      - rel
      additionalProperties: false
    Scene:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        created:
          type: string
          format: date-time
        size_bytes:
          type: integer
        job_id:
          type: string
          description: The job that made it, if one did.
        files:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/File'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
        warnings:
          type: array
          items:
            type: string
        bands:
          type: array
          items:
            type: object
            additionalProperties: {}
        grid:
          type: object
          additionalProperties: {}
        dates:
          type: array
          items:
            type: string
            format: date
      required:
      - bands
      - created
      - files
      - grid
      - id
      - links
      - size_bytes
      additionalProperties: true
    LabelsUpload:
      type: object
      properties:
        name:
          type: string
          maxLength: 255
          description: Your own name for it.
        file:
          type: array
          items:
            type: string
            format: binary
        column:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The column of class names. By default the only plausible one.
          nullable: true
        layer:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The file, layer, sheet, array or band that holds the labels. By default the only fitting one.
          nullable: true
        crs:
          type: string
          default: null
          minLength: 1
          maxLength: 10000
          description: The CRS, as EPSG:32631 or WKT, where the file states none or a wrong one.
          nullable: true
        encoding:
          type: string
          default: null
          description: The encoding of text that is not UTF-8, as cp1252.
          nullable: true
        coordinates:
          type: array
          default: null
          minItems: 1
          maxItems: 2
          description: A table's columns of x and y, or its column of WKT. By default they are recognised.
          items:
            type: string
            minLength: 1
            maxLength: 255
          nullable: true
        nodata:
          type: integer
          default: null
          minimum: -9007199254740992
          maximum: 9007199254740992
          description: The value of unlabelled pixels in a label raster. Any other makes 0 a class.
          nullable: true
      required:
      - file
      additionalProperties: true
    LabelsReference:
      type: object
      properties:
        name:
          type: string
          maxLength: 255
          description: Your own name for it.
        href:
          type: array
          minItems: 1
          maxItems: 5000
          description: A path under the import roots, an https:// or s3:// URL, or a list of them.
          items:
            type: string
            minLength: 1
            maxLength: 8192
        hrefs:
          type: array
          minItems: 1
          maxItems: 5000
          description: The same as `href`.
          items:
            type: string
            minLength: 1
            maxLength: 8192
        geojson:
          type: array
          minItems: 1
          maxItems: 5000
          description: Inline GeoJSON. It can also be sent as the whole body.
          items:
            type: object
            additionalProperties: {}
        column:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The column of class names. By default the only plausible one.
          nullable: true
        layer:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The file, layer, sheet, array or band that holds the labels. By default the only fitting one.
          nullable: true
        crs:
          type: string
          default: null
          minLength: 1
          maxLength: 10000
          description: The CRS, as EPSG:32631 or WKT, where the file states none or a wrong one.
          nullable: true
        encoding:
          type: string
          default: null
          description: The encoding of text that is not UTF-8, as cp1252.
          nullable: true
        coordinates:
          type: array
          default: null
          minItems: 1
          maxItems: 2
          description: A table's columns of x and y, or its column of WKT. By default they are recognised.
          items:
            type: string
            minLength: 1
            maxLength: 255
          nullable: true
        nodata:
          type: integer
          default: null
          minimum: -9007199254740992
          maximum: 9007199254740992
          description: The value of unlabelled pixels in a label raster. Any other makes 0 a class.
          nullable: true
      additionalProperties: true
    Labels:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        created:
          type: string
          format: date-time
        size_bytes:
          type: integer
        job_id:
          type: string
          description: The job that made it, if one did.
        files:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/File'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
        warnings:
          type: array
          items:
            type: string
        classes:
          type: array
          items:
            type: object
            additionalProperties: {}
      required:
      - classes
      - created
      - files
      - id
      - links
      - size_bytes
      additionalProperties: true
    FieldsUpload:
      type: object
      properties:
        name:
          type: string
          maxLength: 255
          description: Your own name for it.
        file:
          type: array
          items:
            type: string
            format: binary
        id_column:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The column of your own field ids. By default one such as `id`, else the position in the file.
          nullable: true
        declared_column:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The column of declared crops, to check against the imagery.
          nullable: true
        layer:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The file, layer or sheet that holds the fields. By default the only fitting one.
          nullable: true
        crs:
          type: string
          default: null
          minLength: 1
          maxLength: 10000
          description: The CRS, as EPSG:32631 or WKT, where the file states none or a wrong one.
          nullable: true
        encoding:
          type: string
          default: null
          description: The encoding of text that is not UTF-8, as cp1252.
          nullable: true
        coordinates:
          type: array
          default: null
          minItems: 1
          maxItems: 2
          description: A table's columns of x and y, or its column of WKT. By default they are recognised.
          items:
            type: string
            minLength: 1
            maxLength: 255
          nullable: true
        column:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The column of your own field ids. By default one such as `id`, else the position in the file.
          nullable: true
      required:
      - file
      additionalProperties: true
    FieldsReference:
      type: object
      properties:
        name:
          type: string
          maxLength: 255
          description: Your own name for it.
        href:
          type: array
          minItems: 1
          maxItems: 5000
          description: A path under the import roots, an https:// or s3:// URL, or a list of them.
          items:
            type: string
            minLength: 1
            maxLength: 8192
        hrefs:
          type: array
          minItems: 1
          maxItems: 5000
          description: The same as `href`.
          items:
            type: string
            minLength: 1
            maxLength: 8192
        geojson:
          type: array
          minItems: 1
          maxItems: 5000
          description: Inline GeoJSON. It can also be sent as the whole body.
          items:
            type: object
            additionalProperties: {}
        id_column:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The column of your own field ids. By default one such as `id`, else the position in the file.
          nullable: true
        declared_column:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The column of declared crops, to check against the imagery.
          nullable: true
        layer:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The file, layer or sheet that holds the fields. By default the only fitting one.
          nullable: true
        crs:
          type: string
          default: null
          minLength: 1
          maxLength: 10000
          description: The CRS, as EPSG:32631 or WKT, where the file states none or a wrong one.
          nullable: true
        encoding:
          type: string
          default: null
          description: The encoding of text that is not UTF-8, as cp1252.
          nullable: true
        coordinates:
          type: array
          default: null
          minItems: 1
          maxItems: 2
          description: A table's columns of x and y, or its column of WKT. By default they are recognised.
          items:
            type: string
            minLength: 1
            maxLength: 255
          nullable: true
        column:
          type: string
          default: null
          minLength: 1
          maxLength: 255
          description: The column of your own field ids. By default one such as `id`, else the position in the file.
          nullable: true
      additionalProperties: true
    Fields:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        created:
          type: string
          format: date-time
        size_bytes:
          type: integer
        job_id:
          type: string
          description: The job that made it, if one did.
        files:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/File'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
        warnings:
          type: array
          items:
            type: string
      required:
      - created
      - files
      - id
      - links
      - size_bytes
      additionalProperties: true
    ModelUpload:
      type: object
      properties:
        name:
          type: string
          maxLength: 255
          description: Your own name for it.
        file:
          type: array
          items:
            type: string
            format: binary
      required:
      - file
      additionalProperties: true
    ModelReference:
      type: object
      properties:
        name:
          type: string
          maxLength: 255
          description: Your own name for it.
        href:
          type: array
          minItems: 1
          maxItems: 5000
          description: A path under the import roots, an https:// or s3:// URL, or a list of them.
          items:
            type: string
            minLength: 1
            maxLength: 8192
        hrefs:
          type: array
          minItems: 1
          maxItems: 5000
          description: The same as `href`.
          items:
            type: string
            minLength: 1
            maxLength: 8192
      additionalProperties: true
    Model:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        created:
          type: string
          format: date-time
        size_bytes:
          type: integer
        job_id:
          type: string
          description: The job that made it, if one did.
        files:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/File'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
        warnings:
          type: array
          items:
            type: string
        classes:
          type: array
          items:
            type: object
            additionalProperties: {}
        validation:
          type: object
          additionalProperties: {}
          nullable: true
      required:
      - classes
      - created
      - files
      - id
      - links
      - size_bytes
      additionalProperties: true
    Summary:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        created:
          type: string
          format: date-time
        size_bytes:
          type: integer
        job_id:
          type: string
          description: The job that made it, if one did.
        files:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/File'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - created
      - files
      - id
      - links
      - size_bytes
      additionalProperties: false
    ScenesPage:
      type: object
      properties:
        scenes:
          type: array
          items:
            $ref: '#/components/schemas/Summary'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - links
      - scenes
      additionalProperties: false
    LabelsPage:
      type: object
      properties:
        labels:
          type: array
          items:
            $ref: '#/components/schemas/Summary'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - labels
      - links
      additionalProperties: false
    FieldsPage:
      type: object
      properties:
        fields:
          type: array
          items:
            $ref: '#/components/schemas/Summary'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - fields
      - links
      additionalProperties: false
    ModelsPage:
      type: object
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/Summary'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - links
      - models
      additionalProperties: false
    MapsPage:
      type: object
      properties:
        maps:
          type: array
          items:
            $ref: '#/components/schemas/Summary'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - links
      - maps
      additionalProperties: false
    Map:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        created:
          type: string
          format: date-time
        size_bytes:
          type: integer
        job_id:
          type: string
          description: The job that made it, if one did.
        files:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/File'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
        warnings:
          type: array
          items:
            type: string
        classes:
          type: array
          items:
            type: object
            additionalProperties: {}
        scene_id:
          type: string
        model_id:
          type: string
      required:
      - classes
      - created
      - files
      - id
      - links
      - size_bytes
      additionalProperties: true
    ReportsPage:
      type: object
      properties:
        reports:
          type: array
          items:
            $ref: '#/components/schemas/Summary'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - links
      - reports
      additionalProperties: false
    Report:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        created:
          type: string
          format: date-time
        size_bytes:
          type: integer
        job_id:
          type: string
          description: The job that made it, if one did.
        files:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/File'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
        warnings:
          type: array
          items:
            type: string
      required:
      - created
      - files
      - id
      - links
      - size_bytes
      additionalProperties: true
    TileJSON:
      type: object
      properties:
        tilejson:
          type: string
        tiles:
          type: array
          items:
            type: string
        bounds:
          type: array
          items:
            type: number
        classes:
          type: array
          description: 'For a legend: each value, name and colour.'
          items:
            type: object
            additionalProperties: {}
      required:
      - bounds
      - tilejson
      - tiles
      additionalProperties: true
    TileLinks:
      type: object
      properties:
        tilejson:
          type: string
        xyz:
          type: string
      required:
      - tilejson
      - xyz
      additionalProperties: false
    SignedLinks:
      type: object
      properties:
        expires:
          type: string
          format: date-time
        files:
          type: object
          description: By output.
          additionalProperties:
            type: string
        tiles:
          type: object
          description: By layer.
          additionalProperties:
            $ref: '#/components/schemas/TileLinks'
      required:
      - expires
      - files
      - tiles
      additionalProperties: false
    ProcessSummary:
      type: object
      properties:
        id:
          type: string
        title:
          type: string
        version:
          type: string
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - id
      - links
      - title
      - version
      additionalProperties: true
    ProcessesPage:
      type: object
      properties:
        processes:
          type: array
          items:
            $ref: '#/components/schemas/ProcessSummary'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - links
      - processes
      additionalProperties: false
    ProcessDescription:
      type: object
      properties:
        id:
          type: string
        title:
          type: string
        version:
          type: string
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
        inputs:
          type: object
          additionalProperties: {}
        outputs:
          type: object
          additionalProperties: {}
      required:
      - id
      - inputs
      - links
      - outputs
      - title
      - version
      additionalProperties: true
    ExtractFeaturesInputs:
      type: object
      properties:
        scene:
          type: string
          minLength: 1
          maxLength: 64
          description: The id of a scene.
        features:
          type: array
          default:
          - auto
          minItems: 1
          maxItems: 7
          description: Feature families, which are concatenated. `auto` blends several sets by validation.
          items:
            type: string
            enum:
            - auto
            - bands
            - emp
            - gabor
            - emp-gabor
            - texture
            - edge-aware
        components:
          type: integer
          default: 3
          minimum: 1
          maximum: 16
          description: Principal components that get a morphological profile.
        radii_px:
          type: array
          default:
          - 2
          - 4
          - 6
          - 8
          minItems: 1
          maxItems: 8
          description: Radii of the profile's discs.
          items:
            type: integer
            minimum: 1
            maximum: 24
        frequencies:
          type: array
          default:
          - 0.05
          - 0.1
          - 0.2
          minItems: 1
          maxItems: 8
          description: Gabor frequencies, in cycles per pixel.
          items:
            type: number
            minimum: 0.03
            maximum: 0.5
        angles:
          type: integer
          default: 4
          minimum: 1
          maximum: 12
          description: Gabor directions, evenly spread over half a turn.
        texture_window_px:
          type: integer
          default: 7
          minimum: 3
          maximum: 31
          description: Side of the moving texture window; odd.
        grey_levels:
          type: integer
          default: 16
          minimum: 2
          maximum: 64
          description: Grey levels of the co-occurrence matrix.
      required:
      - scene
      additionalProperties: false
    Subscriber:
      type: object
      properties:
        successUri:
          type: string
          maxLength: 2048
          description: Gets a POST when the job succeeds.
        failedUri:
          type: string
          maxLength: 2048
          description: Gets a POST when it fails or is dismissed.
        secret:
          type: string
          description: 'Signs the POST: whsec_ and 24 to 64 bytes in base64.'
      required:
      - secret
      additionalProperties: false
    ExtractFeaturesRequest:
      type: object
      properties:
        inputs:
          $ref: '#/components/schemas/ExtractFeaturesInputs'
        outputs:
          type: object
          additionalProperties: {}
        response:
          type: string
        tags:
          type: array
          maxItems: 32
          description: Your own words for this job, by which the job list can be filtered.
          items:
            type: string
            minLength: 1
            maxLength: 200
        subscriber:
          $ref: '#/components/schemas/Subscriber'
      required:
      - inputs
      additionalProperties: false
    Delivery:
      type: object
      properties:
        state:
          type: string
          enum:
          - waiting
          - pending
          - delivered
          - abandoned
          - unwanted
        attempts:
          type: integer
        lastError:
          type: string
      required:
      - attempts
      - state
      additionalProperties: false
    JobStatus:
      type: object
      properties:
        jobID:
          type: string
        type:
          type: string
          enum:
          - process
        processID:
          type: string
        status:
          type: string
          enum:
          - accepted
          - running
          - successful
          - failed
          - dismissed
        progress:
          type: integer
          minimum: 0
          maximum: 100
        message:
          type: string
          description: The current step, or why the job failed.
        errorType:
          type: string
          description: Why it failed, as the `type` of a problem document.
        inputs:
          type: object
          additionalProperties: {}
        tags:
          type: array
          items:
            type: string
        webhook:
          $ref: '#/components/schemas/Delivery'
        created:
          type: string
          format: date-time
        updated:
          type: string
          format: date-time
        started:
          type: string
          format: date-time
        finished:
          type: string
          format: date-time
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - created
      - inputs
      - jobID
      - links
      - message
      - processID
      - progress
      - status
      - tags
      - type
      - updated
      additionalProperties: false
    TrainInputs:
      type: object
      properties:
        scene:
          type: array
          minItems: 1
          maxItems: 100
          description: The id of a scene, or several.
          items:
            type: string
            minLength: 1
            maxLength: 64
        labels:
          type: array
          minItems: 1
          maxItems: 100
          description: The id of labels for each scene.
          items:
            type: string
            minLength: 1
            maxLength: 64
        features:
          type: array
          default:
          - auto
          minItems: 1
          maxItems: 7
          description: Feature families, which are concatenated. `auto` blends several sets by validation.
          items:
            type: string
            enum:
            - auto
            - bands
            - emp
            - gabor
            - emp-gabor
            - texture
            - edge-aware
        components:
          type: integer
          default: 3
          minimum: 1
          maximum: 16
          description: Principal components that get a morphological profile.
        radii_px:
          type: array
          default:
          - 2
          - 4
          - 6
          - 8
          minItems: 1
          maxItems: 8
          description: Radii of the profile's discs.
          items:
            type: integer
            minimum: 1
            maximum: 24
        frequencies:
          type: array
          default:
          - 0.05
          - 0.1
          - 0.2
          minItems: 1
          maxItems: 8
          description: Gabor frequencies, in cycles per pixel.
          items:
            type: number
            minimum: 0.03
            maximum: 0.5
        angles:
          type: integer
          default: 4
          minimum: 1
          maximum: 12
          description: Gabor directions, evenly spread over half a turn.
        texture_window_px:
          type: integer
          default: 7
          minimum: 3
          maximum: 31
          description: Side of the moving texture window; odd.
        grey_levels:
          type: integer
          default: 16
          minimum: 2
          maximum: 64
          description: Grey levels of the co-occurrence matrix.
        classifier:
          type: string
          default: sr-lstsvm
          enum:
          - sr-lstsvm
          - lstsvm
          - twsvm
          - svm
          description: The classifier.
        multiclass:
          type: string
          default: one-vs-one
          enum:
          - one-vs-one
          - one-vs-rest
          - joint
          description: How `svm` handles more than two classes.
        kernel:
          type: string
          default: rbf
          enum:
          - rbf
          - linear
          - polynomial
          - sigmoid
          description: The kernel.
        reduction_rate:
          default: auto
          oneOf:
          - type: string
            enum:
            - auto
          - type: number
            minimum: 0
            maximum: 1
            exclusiveMaximum: true
          description: The share of each class that `sr-lstsvm` drops. `auto` takes the highest that costs no accuracy.
        tuning:
          type: string
          default: auto
          enum:
          - auto
          - none
          description: Whether what is left at `auto` is chosen by validation.
        validation:
          type: string
          default: spatial
          enum:
          - spatial
          - random
          - none
          description: How accuracy is measured.
        gamma:
          default: auto
          oneOf:
          - type: string
            enum:
            - auto
          - type: number
            minimum: 0.001
            maximum: 100
            exclusiveMaximum: false
          description: The kernel's gamma, times the mean squared distance between training samples.
        penalty:
          default: auto
          oneOf:
          - type: string
            enum:
            - auto
          - type: number
            minimum: 0.001
            maximum: 1000000.0
            exclusiveMaximum: false
          description: How much errors count against a smooth model, like an SVM's C.
        smoothing:
          type: string
          default: auto
          enum:
          - auto
          - none
          - fine
          - coarse
          description: Smoothing of class scores along edges. `auto` needs `features=auto`.
        basis_size:
          type: integer
          default: 512
          minimum: 8
          maximum: 4096
          description: Kernel basis vectors before reduction. Prediction time follows it.
        max_samples:
          type: integer
          default: 10000
          minimum: 10
          maximum: 200000
          description: The most labelled pixels to train on.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 4294967295
          description: Seeds every random choice.
      required:
      - labels
      - scene
      additionalProperties: false
    TrainRequest:
      type: object
      properties:
        inputs:
          $ref: '#/components/schemas/TrainInputs'
        outputs:
          type: object
          additionalProperties: {}
        response:
          type: string
        tags:
          type: array
          maxItems: 32
          description: Your own words for this job, by which the job list can be filtered.
          items:
            type: string
            minLength: 1
            maxLength: 200
        subscriber:
          $ref: '#/components/schemas/Subscriber'
      required:
      - inputs
      additionalProperties: false
    ClassifyInputs:
      type: object
      properties:
        scene:
          type: string
          minLength: 1
          maxLength: 64
          description: The id of a scene.
        model:
          type: string
          minLength: 1
          maxLength: 64
          description: The id of a model.
        fields:
          type: string
          minLength: 1
          maxLength: 64
          description: The id of field boundaries, to get an answer for each field.
        field_min_confidence:
          type: number
          default: 0.6
          minimum: 0.0
          maximum: 1.0
          description: A field with a lower confidence is `uncertain`.
        field_mixed_share:
          type: number
          default: 0.25
          minimum: 0.0
          maximum: 1.0
          description: A field is `mixed` or `uncertain` if a second crop has at least this share of it.
        field_min_valid_fraction:
          type: number
          default: 0.25
          minimum: 0.0
          maximum: 1.0
          description: A field is `uncertain` if a smaller share of it has data.
        field_min_pixels:
          type: integer
          default: 4
          minimum: 1
          maximum: 1000000
          description: A field with fewer pixels is `too_small`, unless it fills one of them completely.
        field_formats:
          type: array
          default: []
          description: 'Files to write besides GeoJSON and CSV: `geoparquet`, and `fiboa` for GeoParquet with fiboa''s names.'
          items:
            type: string
            enum:
            - geoparquet
            - fiboa
        date_tolerance_days:
          type: integer
          default: 15
          minimum: 0
          maximum: 183
          description: How far in the season a scene's date may lie from the model's date that it stands for.
        wavelength_tolerance_nm:
          type: number
          default: 10.0
          minimum: 0.0
          maximum: 500.0
          description: How far a band may lie from the model's wavelength.
        other_pixel_size:
          type: string
          default: resample
          enum:
          - resample
          - refuse
          - keep
          description: What to do with a scene whose pixels are not the model's.
        out_of_range:
          type: string
          default: refuse
          enum:
          - refuse
          - accept
          description: What to do with a scene whose values seem to be in other units.
        probabilities:
          type: boolean
          default: false
          description: Also write every class's probability, in percent.
      required:
      - model
      - scene
      additionalProperties: false
    ClassifyRequest:
      type: object
      properties:
        inputs:
          $ref: '#/components/schemas/ClassifyInputs'
        outputs:
          type: object
          additionalProperties: {}
        response:
          type: string
        tags:
          type: array
          maxItems: 32
          description: Your own words for this job, by which the job list can be filtered.
          items:
            type: string
            minLength: 1
            maxLength: 200
        subscriber:
          $ref: '#/components/schemas/Subscriber'
      required:
      - inputs
      additionalProperties: false
    EvaluateInputs:
      type: object
      properties:
        map:
          type: string
          minLength: 1
          maxLength: 64
          description: The id of a map.
        labels:
          type: string
          minLength: 1
          maxLength: 64
          description: The id of labels.
        match_classes:
          type: string
          default: name
          enum:
          - name
          - value
          description: Whether the labels' classes match the map's by name or by pixel value.
        training_pixels:
          type: string
          default: leave-out
          enum:
          - leave-out
          - keep
          description: What to do with places that the model was trained on. Keep them only for a map of another season.
        probability_sample:
          type: boolean
          default: false
          description: The labels are points drawn at random or on a grid, or stratified by this map's classes, so areas can
            be adjusted. The map's own check points are recognised without it.
      required:
      - labels
      - map
      additionalProperties: false
    EvaluateRequest:
      type: object
      properties:
        inputs:
          $ref: '#/components/schemas/EvaluateInputs'
        outputs:
          type: object
          additionalProperties: {}
        response:
          type: string
        tags:
          type: array
          maxItems: 32
          description: Your own words for this job, by which the job list can be filtered.
          items:
            type: string
            minLength: 1
            maxLength: 200
        subscriber:
          $ref: '#/components/schemas/Subscriber'
      required:
      - inputs
      additionalProperties: false
    CompareInputs:
      type: object
      properties:
        scene:
          type: string
          minLength: 1
          maxLength: 64
          description: The id of a scene.
        labels:
          type: string
          minLength: 1
          maxLength: 64
          description: The id of labels.
        features:
          type: array
          default:
          - auto
          minItems: 1
          maxItems: 7
          description: Feature families, which are concatenated. `auto` blends several sets by validation.
          items:
            type: string
            enum:
            - auto
            - bands
            - emp
            - gabor
            - emp-gabor
            - texture
            - edge-aware
        components:
          type: integer
          default: 3
          minimum: 1
          maximum: 16
          description: Principal components that get a morphological profile.
        radii_px:
          type: array
          default:
          - 2
          - 4
          - 6
          - 8
          minItems: 1
          maxItems: 8
          description: Radii of the profile's discs.
          items:
            type: integer
            minimum: 1
            maximum: 24
        frequencies:
          type: array
          default:
          - 0.05
          - 0.1
          - 0.2
          minItems: 1
          maxItems: 8
          description: Gabor frequencies, in cycles per pixel.
          items:
            type: number
            minimum: 0.03
            maximum: 0.5
        angles:
          type: integer
          default: 4
          minimum: 1
          maximum: 12
          description: Gabor directions, evenly spread over half a turn.
        texture_window_px:
          type: integer
          default: 7
          minimum: 3
          maximum: 31
          description: Side of the moving texture window; odd.
        grey_levels:
          type: integer
          default: 16
          minimum: 2
          maximum: 64
          description: Grey levels of the co-occurrence matrix.
        classifier:
          type: string
          default: sr-lstsvm
          enum:
          - sr-lstsvm
          - lstsvm
          - twsvm
          - svm
          description: The classifier.
        multiclass:
          type: string
          default: one-vs-one
          enum:
          - one-vs-one
          - one-vs-rest
          - joint
          description: How `svm` handles more than two classes.
        kernel:
          type: string
          default: rbf
          enum:
          - rbf
          - linear
          - polynomial
          - sigmoid
          description: The kernel.
        reduction_rate:
          default: auto
          oneOf:
          - type: string
            enum:
            - auto
          - type: number
            minimum: 0
            maximum: 1
            exclusiveMaximum: true
          description: The share of each class that `sr-lstsvm` drops. `auto` takes the highest that costs no accuracy.
        tuning:
          type: string
          default: auto
          enum:
          - auto
          - none
          description: Whether what is left at `auto` is chosen by validation.
        validation:
          type: string
          default: spatial
          enum:
          - spatial
          - random
          - none
          description: How accuracy is measured.
        gamma:
          default: auto
          oneOf:
          - type: string
            enum:
            - auto
          - type: number
            minimum: 0.001
            maximum: 100
            exclusiveMaximum: false
          description: The kernel's gamma, times the mean squared distance between training samples.
        penalty:
          default: auto
          oneOf:
          - type: string
            enum:
            - auto
          - type: number
            minimum: 0.001
            maximum: 1000000.0
            exclusiveMaximum: false
          description: How much errors count against a smooth model, like an SVM's C.
        smoothing:
          type: string
          default: auto
          enum:
          - auto
          - none
          - fine
          - coarse
          description: Smoothing of class scores along edges. `auto` needs `features=auto`.
        basis_size:
          type: integer
          default: 512
          minimum: 8
          maximum: 4096
          description: Kernel basis vectors before reduction. Prediction time follows it.
        max_samples:
          type: integer
          default: 10000
          minimum: 10
          maximum: 200000
          description: The most labelled pixels to train on.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 4294967295
          description: Seeds every random choice.
        configurations:
          type: array
          default:
          - classifier: svm
          - classifier: twsvm
          - classifier: lstsvm
          - classifier: sr-lstsvm
          minItems: 1
          maxItems: 24
          description: What to compare. Each is an object of training options, with a `name` if you like.
          items:
            type: object
            additionalProperties: {}
      required:
      - labels
      - scene
      additionalProperties: false
    CompareRequest:
      type: object
      properties:
        inputs:
          $ref: '#/components/schemas/CompareInputs'
        outputs:
          type: object
          additionalProperties: {}
        response:
          type: string
        tags:
          type: array
          maxItems: 32
          description: Your own words for this job, by which the job list can be filtered.
          items:
            type: string
            minLength: 1
            maxLength: 200
        subscriber:
          $ref: '#/components/schemas/Subscriber'
      required:
      - inputs
      additionalProperties: false
    SamplePointsInputs:
      type: object
      properties:
        map:
          type: string
          minLength: 1
          maxLength: 64
          description: The id of a map.
        points:
          type: integer
          default: 300
          minimum: 1
          maximum: 100000
          description: How many points, unless `points_per_class` needs more.
        points_per_class:
          type: integer
          default: 30
          minimum: 2
          maximum: 1000
          description: The least for any class on the map.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 4294967295
          description: The same seed gives the same points.
      required:
      - map
      additionalProperties: false
    SamplePointsRequest:
      type: object
      properties:
        inputs:
          $ref: '#/components/schemas/SamplePointsInputs'
        outputs:
          type: object
          additionalProperties: {}
        response:
          type: string
        tags:
          type: array
          maxItems: 32
          description: Your own words for this job, by which the job list can be filtered.
          items:
            type: string
            minLength: 1
            maxLength: 200
        subscriber:
          $ref: '#/components/schemas/Subscriber'
      required:
      - inputs
      additionalProperties: false
    Execute:
      type: object
      properties:
        inputs:
          type: object
          additionalProperties: {}
        outputs:
          type: object
          additionalProperties: {}
        response:
          type: string
        tags:
          type: array
          maxItems: 32
          description: Your own words for this job, by which the job list can be filtered.
          items:
            type: string
            minLength: 1
            maxLength: 200
        subscriber:
          $ref: '#/components/schemas/Subscriber'
      required:
      - inputs
      additionalProperties: false
    JobsPage:
      type: object
      properties:
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/JobStatus'
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - jobs
      - links
      additionalProperties: false
    Landing:
      type: object
      properties:
        title:
          type: string
        description:
          type: string
        links:
          type: array
          items:
            $ref: '#/components/schemas/Link'
      required:
      - description
      - links
      - title
      additionalProperties: false
    Conformance:
      type: object
      properties:
        conformsTo:
          type: array
          items:
            type: string
      required:
      - conformsTo
      additionalProperties: false
    Health:
      type: object
      properties:
        status:
          type: string
      required:
      - status
      additionalProperties: false
  responses:
    Problem:
      description: What went wrong
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
  securitySchemes:
    key:
      type: http
      scheme: bearer
