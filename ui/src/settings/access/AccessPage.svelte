<script lang="ts">
  import ListSetting from "../controls/ListSetting.svelte";
  import Page from "../controls/Page.svelte";
  import Section from "../controls/Section.svelte";
  import AllowedPatterns from "../rules/AllowedPatterns.svelte";
</script>

<Page title="Web and files" lead="Sayso asks before an agent reaches outside its project. List the exceptions here.">
  <Section title="Web">
    <AllowedPatterns
      kind="domain"
      title="Pre-approved domains"
      hint="Fetches from these skip the popup. `*.example.com` is any subdomain."
      noun="domain"
      placeholder="Add a domain, such as docs.rs"
    />
  </Section>
  <Section title="Files">
    <ListSetting
      setting="allowed_outside_paths"
      title="Paths outside the project"
      hint="These count as part of every project, to read and to change, and the sandbox can write to them."
      noun="path"
      placeholder="Add a folder, such as ~/notes"
    />
  </Section>
</Page>
