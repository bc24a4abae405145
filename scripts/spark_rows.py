"""How many rows the driver collects to fit a rule in local Spark, on simulated distinct scores.

Each rule is compared with the one fitted in memory. Run: python scripts/spark_rows.py [ROWS...]
"""

import os
import sys

from pyspark.sql import SparkSession, functions

import rejectcore as rc
from rejectcore import spark

COSTS = rc.Costs(fp=5, fn=10, reject=1)
# The cap on rejects, and the budget of rows.
TRIALS = ((None, 200_000), (0.1, 200_000), (None, 1_000))


def main(sizes: list[int]) -> None:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "4",
    }
    session = SparkSession.builder.master("local[2]").config(map=options).getOrCreate()
    print("| Rows | Cap | `max_rows` | Collected | Passes | Same thresholds | Bound | Excess |")
    print("|---" * 8 + "|")
    for rows in sizes:
        frame = session.range(rows, numPartitions=4).select(
            (functions.rand(0) < 0.1).alias("label")
        )
        frame = frame.withColumn("score", functions.randn(10) + 1.5 * frame.label.cast("int"))
        table = frame.toArrow()
        curve = rc.roc(table["label"].to_numpy(), table["score"].to_numpy())
        for cap, budget in TRIALS:
            found = spark.fit(
                frame,
                COSTS,
                max_reject_rate=cap,
                cap_confidence="none" if cap else None,
                max_rows=budget,
            )
            best = rc.roc_rule(curve, COSTS, max_reject_rate=cap)
            cost, least = (rc.evaluate(rule, curve, COSTS).cost for rule in (found.rule, best))
            print(
                f"| {rows:,} | {cap or 'none'} | {budget:,} | {found.rows_collected:,} "
                f"| {found.passes} | {'yes' if found.rule == best else 'no'} "
                f"| {found.max_excess_cost / least:.2%} | {cost / least - 1:.4%} |",
                flush=True,
            )
    session.stop()


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [100_000, 10_000_000])
