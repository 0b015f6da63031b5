<script lang="ts">
  import type { PopupSetup } from "../generated/PopupSetup";
  import type { Prompt } from "../generated/Prompt";
  import { attach } from "./commands";
  import Request from "./Request.svelte";
  import { ruleChanges } from "./rules.svelte";

  let setup = $state.raw<PopupSetup>();
  let prompt = $state.raw<Prompt>();
  let waiting = $state(0);
  let shortcut = $state<string | null>(null);

  attach((update) => {
    if (update.kind === "request") ({ prompt, waiting, shortcut } = update);
    else if (update.kind === "count") waiting = update.waiting;
    else if (update.kind === "rules") ruleChanges.count += 1;
    else prompt = undefined;
  }).then((found) => (setup = found));
</script>

<!-- A key that comes as the window hides is claimed, or WebKitGTK would drop the first one next time. -->
<svelte:window
  onkeydown={(event) => prompt || event.preventDefault()}
  oncontextmenu={(event) => event.target instanceof HTMLInputElement || event.preventDefault()}
/>

<!-- Keyed, so that nothing typed, pressed or focused for one request carries over to the next. -->
{#each prompt ? [prompt] : [] as shown (shown.id)}
  {#if setup}<Request prompt={shown} {setup} {waiting} {shortcut} />{/if}
{/each}
