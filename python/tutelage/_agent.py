"""Learning from a committee, as a scikit-learn classifier."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from . import _native, _options
from ._classes import Labels, encode_labels, target_name
from ._display import Progress, Report, warn
from ._frames import Frame, names_in
from ._model import Model
from ._sources import as_members, classes_of, listed
from .errors import InputError


class PoorAgent(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Questions other classifiers about made-up rows, and learns one model from their answers.

    Parameters
    ----------
    members : list, or dict from name to member
        Each is an address, a model file, a `Model`, a `Member`, or any fitted object with
        `predict`. Cloning keeps them fitted. Without any, the agent learns from your rows alone.
    committee : path
        A TOML file of further members, with their names, TLS files and mappings.
    student : "auto", "tree", "scorecard" or "boosted"
        The kind of model. "boosted" is the most accurate, and the others are readable.
    max_rules : int
        The most leaves of a tree, or lines of a scorecard.
    queries : int
        The most rows to ask each member about. By default 5,000, and any real rows.
    label_next : int
        How many of the rows without a class to list in the report as most worth labelling.
    balanced, positive, recall
        The decision rule: as if the classes were equally common, or so as to find the share
        `recall` of the class `positive`. By default the most probable class wins.
    real_rows : bool
        Also send the rows of X themselves, without their classes.
    method : "probe" or "paper"
        "paper" is Puertas & Armengol's method, which sends your real rows.
    send : list of str
        Send only these columns.
    keep : list of str
        Use these columns although they look like identifiers or free text.
    min_members : int
        How many members must answer to the end. By default a majority.
    state : path
        A folder that keeps the answers, so that a rerun pays for none of them twice.
    tls : path or dict
        A folder from `tutelage certs`, or the files under the keys ca, certificate and key.
    insecure_dial : bool
        Allow dialling beyond this machine without TLS.
    wait, timeout : float
        The seconds to wait for a server that is not there yet, and for one small call.
    random_state : int
        The same inputs and number give the same model.
    verbose : bool
        True shows each step and how each member's columns compare. By default only a long job
        shows progress, and False shows none.

    Attributes
    ----------
    model_ : Model
    report_ : Report
        Whether the members helped, and by how much.
    set_aside_ : dict
        The reason for each column that was neither used nor sent.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn. The classes include those that only members know.
    """

    def __init__(
        self,
        members: Any = None,
        *,
        committee: _options.StrPath | None = None,
        student: Literal["auto", "tree", "scorecard", "boosted"] = "auto",
        max_rules: int = 64,
        queries: int | None = None,
        balanced: bool = False,
        positive: Any = None,
        recall: float | None = None,
        real_rows: bool = False,
        label_next: int = 0,
        method: Literal["probe", "paper"] = "probe",
        send: list[str] | None = None,
        keep: list[str] | None = None,
        min_members: int | None = None,
        state: _options.StrPath | None = None,
        tls: _options.Tls = None,
        insecure_dial: bool = False,
        wait: float | None = None,
        timeout: float | None = None,
        random_state: Any = 0,
        verbose: bool | None = None,
    ) -> None:
        self.members = members
        self.committee = committee
        self.student = student
        self.max_rules = max_rules
        self.queries = queries
        self.balanced = balanced
        self.positive = positive
        self.recall = recall
        self.real_rows = real_rows
        self.label_next = label_next
        self.method = method
        self.send = send
        self.keep = keep
        self.min_members = min_members
        self.state = state
        self.tls = tls
        self.insecure_dial = insecure_dial
        self.wait = wait
        self.timeout = timeout
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns from X and the members. None or NaN in y marks a row without a class.

        Without y, the rows only show where to ask, and the model copies the members.
        """
        options, frame = self._packed_options(), Frame(X)
        if frame.rows < 2:
            raise InputError(f"X has {frame.rows} sample(s), and at least 2 are needed")
        labels, classes = self._labels(y, frame.rows)
        table, set_aside = frame.screened(names_in(self.keep))
        members = as_members(self.members, (frame, table))
        with Progress(self.verbose) as progress:
            model, report = _native.learn(table, target_name(y), labels, members, options, progress)

        self.model_, self.report_, self.set_aside_ = (
            Model(model, classes),
            Report(report),
            set_aside,
        )
        self.classes_ = self.model_.classes_
        self.n_features_in_ = len(frame.names)
        self._names = frame.names
        if frame.has_names:
            self.feature_names_in_ = np.array(frame.names, object)
        else:
            self.__dict__.pop("feature_names_in_", None)
        self._warn_of_gaps()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """A class for each row, by the decision rule."""
        frame = self._frame(X)
        return self.model_.predict(frame)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes_`."""
        frame = self._frame(X)
        return self.model_.predict_proba(frame)

    def save(self, path: _options.StrPath) -> None:
        """Writes the model file, which `tutelage.load` and the command read."""
        check_is_fitted(self)
        self.model_.save(path)

    def __sklearn_clone__(self) -> Self:
        """Shares the members, which the usual clone would return unfitted."""
        return type(self)(**self.get_params(deep=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = not self._has_members()
        return tags

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """A notebook shows a fitted agent as its report."""
        if not hasattr(self, "report_"):
            return super()._repr_mimebundle_(**options)
        return {
            "text/plain": f"{self!r}\n{self.report_!r}",
            "text/html": self.report_._repr_html_(),
        }

    def _has_members(self) -> bool:
        return self.committee is not None or bool(listed(self.members))

    def _packed_options(self) -> str:
        quorum, queries = self.min_members, self.queries
        return _options.packed(
            committee=_options.path("committee", self.committee),
            method=_options.choice("method", self.method, ["probe", "paper"]),
            student=_options.choice(
                "student", self.student, ["auto", "tree", "scorecard", "boosted"]
            ),
            max_rules=_options.count("max_rules", self.max_rules, most=10_000),
            queries=None if queries is None else _options.count("queries", queries),
            label_next=_options.count("label_next", self.label_next, 0),
            rule=_options.rule(self.balanced, self.positive, self.recall),
            real_rows=_options.switch("real_rows", self.real_rows),
            send=names_in(self.send),
            min_members=None if quorum is None else _options.count("min_members", quorum),
            state=_options.path("state", self.state),
            dial=_options.dial(self.tls, self.insecure_dial, self.wait, self.timeout),
            seed=_options.seed(self.random_state),
        )

    def _labels(self, y: Any, rows: int) -> tuple[Labels | None, Any]:
        """The labels, if there are any, and the values that show the classes' type."""
        if y is None:
            if not self._has_members():
                raise InputError(
                    "without members, fit requires y to be passed, but the target y is None"
                )
            return None, max(map(classes_of, listed(self.members)), key=len, default=())
        (names, codes), classes = encode_labels(y, "y")
        if len(codes) != rows:
            raise InputError(f"X has {rows} rows, but y has {len(codes)}")
        if not names:
            raise InputError("Input y contains NaN in every row; to copy the members, leave y out")
        return (names, codes), classes

    def _frame(self, X: Any) -> Frame:
        check_is_fitted(self)
        frame = Frame(X, self._names)
        if not (frame.has_names and hasattr(self, "feature_names_in_")):
            if len(frame.names) != self.n_features_in_:
                raise InputError(
                    f"X has {len(frame.names)} features, but PoorAgent is expecting "
                    f"{self.n_features_in_} features as input"
                )
            frame.names = self._names
        return frame

    def _warn_of_gaps(self) -> None:
        for member in self.report_["members"]:
            if member["fault"]:
                warn(f"Left out {member['name']}: {member['fault']}")
            comparison = member["line_up"]
            if unknown := comparison["columns_only_theirs"] + comparison["columns_unreadable"]:
                warn(f"{member['name']} saw these columns as unknown: {', '.join(unknown)}")
