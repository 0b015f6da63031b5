<script lang="ts">
  import Ban from "@lucide/svelte/icons/ban";
  import Check from "@lucide/svelte/icons/check";
  import Hand from "@lucide/svelte/icons/hand";
  import type { Verdict } from "../generated/Verdict";
  import Badge from "./Badge.svelte";

  const LOOKS = {
    allow: { Icon: Check, word: "Allow" },
    ask: { Icon: Hand, word: "Ask" },
    deny: { Icon: Ban, word: "Deny" },
  };

  const { verdict, label }: { verdict: Verdict; label?: string } = $props();
  const { Icon, word } = $derived(LOOKS[verdict]);
</script>

<Badge tone={verdict}><Icon size={12} strokeWidth={2.5} />{label ?? word}</Badge>
