// Calls to the server. A refusal becomes an Error whose message is fit to show.

export const token = new URLSearchParams(location.search).get("token") ?? "";

/** For pictures and links, which cannot carry a header. */
export const address = (path, query = {}) =>
  `/api${path}?${new URLSearchParams({ ...query, token })}`;

export async function request(method, url, body, options = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  if (body !== undefined && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(url, { method, headers, body, ...options }).catch(() => {
    throw new Error("No answer from Vestigia. Is 'vestigia serve' still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const cause = problem.error ?? `Vestigia failed (${response.status}); its terminal says why.`;
  throw Object.assign(new Error(cause), { status: response.status });
}

const calling = (method) => async (path, body) => {
  const response = await request(method, `/api${path}`, body);
  return response.status === 204 ? null : response.json();
};

export const get = calling("GET");
export const post = calling("POST");
export const put = calling("PUT");
export const erase = calling("DELETE");

export const samplePicture = (gallery, content, query) =>
  address(`/galleries/${gallery}/samples/${content}/picture`, query);

export const about = await get("/about").catch((error) => {
  document.querySelector("main").textContent = error.message;
  throw error;
});
