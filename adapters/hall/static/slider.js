// Say the time of the position under the slider, while it is moved.
import { address } from "./address.js";

const slider = document.getElementById("slider");
let asking = false;

// One question at a time, and another if the slider has moved on meanwhile.
async function tell() {
  if (asking) return;
  asking = true;
  const position = slider.value;
  const answer = await fetch(address(`/moment?at=${position}`)).then((response) => response.json()).catch(() => null);
  asking = false;
  document.getElementById("tense").textContent = "Go to";
  slider.form.querySelector("output").value = slider.ariaValueText = answer?.said ?? `position ${position}`;
  if (slider.value !== position) tell();
}

slider.addEventListener("input", tell);
