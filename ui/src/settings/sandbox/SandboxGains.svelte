<!-- @component What a newcomer will notice once the sandbox is on. -->
<script lang="ts">
  import Globe from "@lucide/svelte/icons/globe";
  import Hand from "@lucide/svelte/icons/hand";
  import Zap from "@lucide/svelte/icons/zap";
  import Prose from "../../shared/Prose.svelte";

  const GAINS = [
    { Icon: Zap, text: "Builds, tests and scripts run with no popup." },
    { Icon: Globe, text: "A new host, your database and your env files each ask once." },
    { Icon: Hand, text: "Commands such as `git push` and `docker` ask to run outside the sandbox." },
  ];
</script>

<ul>
  {#each GAINS as { Icon, text } (text)}
    <li><Icon size={15} /><span><Prose {text} /></span></li>
  {/each}
</ul>

<style>
  ul {
    display: grid;
    gap: 10px;
    padding: 14px 16px;
  }
  li {
    display: flex;
    align-items: center;
    gap: 10px;
  }
  li > :global(svg) {
    flex: none;
    color: var(--accent-text);
  }
</style>
