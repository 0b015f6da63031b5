<script lang="ts">
  import type { DayCount } from "../../generated/DayCount";
  import Section from "../controls/Section.svelte";
  import { day, number } from "../format";
  import { pieces } from "./bars";

  const SERIES = [
    { key: "allowed", name: "Allowed" },
    { key: "refused", name: "Refused" },
    { key: "asked", name: "Of these, asked" },
  ] as const;

  const { days }: { days: DayCount[] } = $props();

  const busiest = $derived(Math.max(1, ...days.map(({ allowed, refused }) => allowed + refused)));
  const date = (counts: DayCount): string => day(Date.parse(`${counts.date}T12:00`));
  const words = (counts: DayCount): string =>
    `${date(counts)}: ${SERIES.map(({ key }) => `${number(counts[key])} ${key}`).join(", ")}`;
</script>

<Section>
  <div class="chart">
    <dl>
      {#each SERIES as { key, name } (key)}
        <div>
          <dt class="muted"><i class={key}></i>{name}</dt>
          <dd>{number(days.reduce((sum, counts) => sum + counts[key], 0))}</dd>
        </div>
      {/each}
    </dl>
    <div class="plot">
      <div class="days" role="group" aria-label="Calls a day">
        {#each days as counts (counts.date)}
          <div role="img" aria-label={words(counts)} title={words(counts)}>
            {#each pieces(counts) as { outcome, asked, calls }, index (index)}
              <i class={[outcome, { asked }]} style:height="{(100 * calls) / busiest}%"></i>
            {/each}
          </div>
        {/each}
      </div>
      <p class="muted"><span>{days[0] && date(days[0])}</span><span>All calls of the last {days.length} days</span><span>Today</span></p>
    </div>
  </div>
</Section>

<style>
  .chart {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 12px 32px;
    padding: 16px 20px 10px;
  }
  dl {
    display: flex;
    gap: 26px;
    padding-bottom: 6px;
  }
  dt {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  dt > i {
    width: 10px;
    height: 10px;
  }
  dd {
    font-size: 24px;
    font-weight: 650;
    letter-spacing: -0.02em;
  }
  .plot {
    flex: 1 1 220px;
  }
  .days {
    display: flex;
    gap: 5px;
    height: 60px;
  }
  .days > div {
    display: flex;
    flex: 1;
    flex-direction: column-reverse;
    gap: 1px;
    padding-bottom: 2px;
    border-bottom: 1px solid var(--border-strong);
  }
  p {
    display: flex;
    justify-content: space-between;
    margin-top: 3px;
    font-size: var(--text-xs);
  }
  i {
    min-height: 3px;
    border-radius: 3px;
  }
  /* Plain, hatched and hollow, so that the three differ without colour too. */
  .allowed {
    --colour: #3fb37a;
    background: var(--colour);
  }
  .refused {
    --colour: #e5534b;
    /* WebKit leaves the outline off a piece that is no taller than it. */
    min-height: 4px;
    box-shadow: inset 0 0 0 1.5px var(--colour);
    background: var(--deny-soft);
  }
  .asked {
    background: repeating-linear-gradient(135deg, var(--colour, var(--text-muted)) 0 2px, transparent 2px 4px);
  }
</style>
