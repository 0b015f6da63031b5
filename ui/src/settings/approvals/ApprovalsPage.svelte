<script lang="ts">
  import CheckCheck from "@lucide/svelte/icons/check-check";
  import type { Approval } from "../../generated/Approval";
  import type { Lasts } from "../../generated/Lasts";
  import Button from "../../shared/Button.svelte";
  import * as api from "../api";
  import CallItem from "../controls/CallItem.svelte";
  import Empty from "../controls/Empty.svelte";
  import Loaded from "../controls/Loaded.svelte";
  import Page from "../controls/Page.svelte";
  import Section from "../controls/Section.svelte";
  import { ago, clock } from "../format";
  import Suggestions from "../rules/Suggestions.svelte";
  import { Remote } from "../state/remote.svelte";
  import { attempt } from "../state/toast.svelte";

  const EDITS = "All edits in this project";

  const ending = (lasts: Lasts): string | undefined =>
    lasts.kind === "until" ? `until ${clock(lasts.time)}` : lasts.kind === "next_prompt" ? "until your next prompt" : undefined;

  const approvals = new Remote(api.approvals, "gate-changed");
  const place = ({ machine, project }: Approval): string => `${machine ?? ""}:${project?.path ?? ""}`;
  const title = ({ machine, project }: Approval): string => `${machine ? `On ${machine}: ` : ""}${project?.name ?? "Outside any project"}`;
  const projects = $derived([...new Map(approvals.value?.map((approval) => [place(approval), title(approval)]))]);
</script>

<Page title="Session approvals" lead="Sayso remembers what you allow in a popup, for that folder, until it quits or the approval expires.">
  {#snippet actions()}
    {#if projects.length > 0}<Button size="small" onclick={() => attempt(api.revokeAllApprovals)}>Revoke all</Button>{/if}
  {/snippet}

  <Loaded from={approvals}>
    {#snippet children(all)}
      {#each projects as [where, name] (where)}
        <Section title={name}>
          <ul class="divided">
            {#each all.filter((approval) => place(approval) === where) as { id, call, project, folder, time, lasts } (id)}
              <CallItem call={call ?? EDITS} facts={[call === null ? project?.path : folder, ago(time), ending(lasts)]}>
                <Button size="small" aria-label="Revoke {call ?? EDITS}" data-once onclick={() => attempt(() => api.revokeApproval(id))}>Revoke</Button>
              </CallItem>
            {/each}
          </ul>
        </Section>
      {:else}
        <Section>
          <Empty icon={CheckCheck} title="Nothing approved yet" text="Choose Allow in a popup and the command is listed here, where you can take it back." />
        </Section>
      {/each}
    {/snippet}
  </Loaded>
  <Suggestions />
</Page>
