// Pressing one of the owner's buttons: sign it with a passkey where one is enrolled, then submit the plain form.
import { address } from "./address.js";
import { alarm } from "./alarms.js";

const toBytes = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const toText = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
const withIdsAsBytes = (keys) => keys.map((key) => ({ ...key, id: toBytes(key.id) }));
const EXPLAINED = {
  NotAllowedError: "passkey_required: The passkey did not answer, so nothing was done.",
  InvalidStateError: "invalid_transition: That authenticator is enrolled already. A spare must be on another device.",
};

async function post(url, fields) {
  const request = { method: "POST", headers: { Accept: "application/json" }, body: new URLSearchParams(fields) };
  const response = await fetch(url, request);
  if (response.ok) return response.json();
  if (!response.headers.get("Content-Type").includes("json")) throw new Error(await response.text());
  const { refused, message } = await response.json();
  throw new Error(`${refused}: ${message}`);
}

// Returns the new passkey's subject. Enrolling it is then an act like any other.
async function makePasskey(csrf) {
  const { nonce, options } = await post(address("/passkeys/challenge"), { csrf });
  const user = { ...options.user, id: toBytes(options.user.id) };
  const excludeCredentials = withIdsAsBytes(options.excludeCredentials);
  const publicKey = { ...options, user, excludeCredentials, challenge: toBytes(options.challenge) };
  const { id, type, response } = await navigator.credentials.create({ publicKey });
  const made = { clientDataJSON: toText(response.clientDataJSON), attestationObject: toText(response.attestationObject) };
  const credential = JSON.stringify({ id, rawId: id, type, response: made });
  return (await post(address("/passkeys/made"), { csrf, nonce, credential })).subject;
}

async function signatureFor(form) {
  const asked = await post(`${form.action}/challenge`, new FormData(form));
  if (!asked) return {};
  const allowCredentials = withIdsAsBytes(asked.options.allowCredentials);
  const publicKey = { ...asked.options, allowCredentials, challenge: toBytes(asked.options.challenge) };
  const { id, response } = await navigator.credentials.get({ publicKey });
  return {
    nonce: asked.nonce,
    credential_id: id,
    client_data: toText(response.clientDataJSON),
    authenticator_data: toText(response.authenticatorData),
    signature: toText(response.signature),
  };
}

async function press(form) {
  form.ariaBusy = "true";
  try {
    if (form.dataset.act === "add-passkey") form.elements.subjects.value = await makePasskey(form.elements.csrf.value);
    for (const [name, value] of Object.entries(await signatureFor(form))) {
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
    form.submit();
  } catch (error) {
    form.ariaBusy = null;
    alarm("act", EXPLAINED[error.name] ?? error.message);
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.act || event.submitter?.hasAttribute("formaction")) return;
  if (form.ariaBusy || event.submitter?.ariaDisabled) return event.preventDefault();
  if (!("signs" in form.dataset)) return void (form.ariaBusy = "true");
  event.preventDefault();
  press(form);
});
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-dismiss]")) target.closest(".notice").remove();
  if (!target.matches("[data-later]")) return;
  localStorage.later = "1";
  document.documentElement.classList.remove("offers-passkey");
});
// A page that comes back from the browser's history would still hold its pressed button.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
