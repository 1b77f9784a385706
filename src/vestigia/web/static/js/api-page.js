// Swagger UI on the server's own OpenAPI document, ready to try each route with this run's token.

import { token } from "./api.js";

const page = globalThis.SwaggerUIBundle({
  url: `openapi.json?${new URLSearchParams({ token })}`,
  dom_id: "main",
  validatorUrl: null, // It is on another site
  onComplete: () => page.preauthorizeApiKey("HTTPBearer", token),
});
