<script lang="ts">
  import icon from "../../../icons/icon.svg";

  const { size = 24 }: { size?: number } = $props();
</script>

<img src={icon} alt="" width={size} height={size} draggable="false" />
