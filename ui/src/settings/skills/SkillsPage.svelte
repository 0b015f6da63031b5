<script lang="ts">
  import BookOpen from "@lucide/svelte/icons/book-open";
  import * as api from "../api";
  import Empty from "../controls/Empty.svelte";
  import Loaded from "../controls/Loaded.svelte";
  import Page from "../controls/Page.svelte";
  import Section from "../controls/Section.svelte";
  import { Remote } from "../state/remote.svelte";
  import SkillItem from "./SkillItem.svelte";

  const EXAMPLE = "---\nname: release-notes\ntool_policy:\n  allowed: [read_file, search_files, bash]\n  denied: [fetch]\n---";

  const skills = new Remote(api.skills, "focus", "settings-changed");
</script>

<Page title="Skills" lead="A skill can limit which tools an agent may use while it is active. It can never allow more.">
  <Section>
    <Loaded from={skills} doing="Looking for skills…">
      {#snippet children(found)}
        {#each found as skill (skill.folder)}
          <SkillItem {skill} />
        {:else}
          <Empty
            icon={BookOpen}
            title="No skills found"
            text="Put a skill's folder in `.agents/skills`, or in your agent's own, such as `.claude/skills`, at home or in a project."
          />
        {/each}
      {/snippet}
    </Loaded>
  </Section>
  <Section title="Writing a policy" note="It goes in the front matter of `SKILL.md`. Denied wins over allowed." bare>
    <pre class="well wrap">{EXAMPLE}</pre>
  </Section>
</Page>

<style>
  pre {
    white-space: pre-wrap;
  }
</style>
