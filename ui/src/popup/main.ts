import { mount } from "svelte";
import "../shared/base.css";
import "./popup.css";
import Popup from "./Popup.svelte";

mount(Popup, { target: document.body });
