"""A chapter with every kind of live cell, which tests/browser builds once."""

CHAPTER = """
```{code-cell} python
:id: imports
import numpy as np
from condmean import plots, practice
seed = 1  # @param {type:"integer"}
rng = np.random.default_rng(seed)
```

```{code-cell} python
:id: rows
rows = [["3/4", "1/4"], ["1/3", "2/3"]]
```

```{code-cell} python
---
id: figure
tags: [figure]
mystnb: {image: {alt: A walk.}, figure: {name: walk, caption: The caption.}}
---
for ax in plots.panels(2):
    plots.lines({"walk": rng.random(5)}, ax=ax);
```

:::{prf:lemma}
:label: two-steps
Two steps.
:::

```{code-cell} python
:id: check
:checks: two-steps
weather = cm.MarkovChain(rows)
checks.exact("two steps", by_hand="17/48", by_matrix=cm.power(weather, 2)[0, 1])
```

The first entry is {eval}`rows[0][0]`, and the seed is {eval}`seed`.

```{code-cell} python
:id: draw
print(len(weather.states), rng.random())
```

```{code-cell} python
:id: options
name = "dry"  # @param ["dry", "wet"]
is_loud = False  # @param {type:"boolean"}
print(name.upper() if is_loud else name)
```

```{code-cell} python
:tags: [raises-exception]
1 / 0
```

:::{exercise} One cell
:label: old
:class: easy
Which number?
:::

```{code-cell} python
:tags: [answer]
question = practice.Question({"its square is 4": lambda x: (x * x, 4)})
question.answer(...)
```

:::{hint}
:class: dropdown
Think.
:::

:::{solution-start} old
:class: dropdown
:::
```{code-cell} python
:id: old-solution
question.verify(2)
```
:::{solution-end}
:::

:::{exercise} With marking code
:label: new
:class: easy
Which number?
:::

```{code-cell} python
:id: new-marking
:tags: [marking]
from condmean import practice
square_question = practice.Question({"its square is 9": lambda x: (x * x, 9)})
```

```{code-cell} python
:tags: [answer]
square_question.answer(...)
```

:::{hint}
:class: dropdown
Think.
:::

:::{solution-start} new
:class: dropdown
:::
Three.
:::{solution-end}
:::

```{code-cell} python
:id: upload
path = ""  # @param {type:"file"}
if path:
    print(cm.predict_series(cm.read_csv_column(path)).next_value)
```
"""
PAGE_PATH = "chapters/one.html"
OTHER_ROWS = 'rows = [["1/2", "1/2"], ["1/3", "2/3"]]'
