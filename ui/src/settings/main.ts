import "../shared/base.css";
import "./settings.css";
import { mount } from "svelte";
import App from "./frame/App.svelte";
import { stored } from "./state/stored.svelte";

void stored.refresh().then(() => mount(App, { target: document.body }));
