import type { DayCount } from "../../generated/DayCount";

interface Piece {
  outcome: "allowed" | "refused";
  asked: boolean;
  calls: number;
}

/** A day's bar from the bottom up, with the calls that were put to the person in its middle. */
export function pieces({ allowed, refused, asked, asked_and_refused }: DayCount): Piece[] {
  const askedAndAllowed = asked - asked_and_refused;
  const all: Piece[] = [
    { outcome: "allowed", asked: false, calls: allowed - askedAndAllowed },
    { outcome: "allowed", asked: true, calls: askedAndAllowed },
    { outcome: "refused", asked: true, calls: asked_and_refused },
    { outcome: "refused", asked: false, calls: refused - asked_and_refused },
  ];
  return all.filter(({ calls }) => calls > 0);
}
