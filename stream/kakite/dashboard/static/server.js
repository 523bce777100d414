// Asking the server. One that hangs counts as one that cannot be reached.

export const RETRY_MS = 2000;

export async function ask(path, patienceSeconds, body) {
  const response = await fetch(`api/${path}`, {
    method: body === undefined ? "GET" : "POST",
    body,
    signal: AbortSignal.timeout(1000 * patienceSeconds),
  });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response;
}

// The answer, or null if there is none.
export const askJson = (...request) =>
  ask(...request)
    .then((response) => response.json())
    .catch(() => null);
