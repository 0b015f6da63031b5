<script lang="ts">
  import MessageCircle from "@lucide/svelte/icons/message-circle";
  import { onDestroy } from "svelte";
  import type { Answer } from "../../generated/Answer";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import Empty from "../controls/Empty.svelte";
  import Notice from "../controls/Notice.svelte";
  import Problem from "../controls/Problem.svelte";
  import Progress from "../controls/Progress.svelte";
  import { Task } from "../state/task.svelte";

  const MEANINGS: Record<Answer["kind"], [string, string]> = {
    allow: ["You chose Allow", "A real command would run now, and not ask again until Sayso quits."],
    allow_once: ["You chose Allow once", "A real command would run now, and ask again next time."],
    allow_edits: ["You allowed edits", "Edits in that project would not ask again until Sayso quits."],
    allow_session: ["You allowed a session", "Calls that no rule covers would run until your next message to the agent."],
    follow: ["You chose to follow its mode", "The agent would decide whatever no rule or guard covers."],
    always: ["You chose Always allow", "A real command would run now, and its pattern would be saved in Rules."],
    skip: ["You chose Skip", "A real agent would be told to try another way, with your note if you left one."],
  };

  const task = new Task();
  let answer = $state.raw<Answer | null>();

  onDestroy(() => void api.endTrials());
</script>

<Empty icon={MessageCircle} title="A harmless trial" text="A popup will appear. Answer it any way you like: nothing runs, and nothing is saved.">
  {#if task.busy}<Progress text="Waiting for your answer in the popup…" />{/if}
  <Button onclick={() => task.run(async () => (answer = await api.trial()))}>Show the popup</Button>
  <Problem text={task.error} />
</Empty>
{#if answer}
  {const [title, meaning] = $derived(MEANINGS[answer.kind])}
  <div class="padded"><Notice tone="good" {title}>{meaning}</Notice></div>
{/if}
