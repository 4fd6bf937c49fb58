# Written by _declarations.py from the engine's list of methods. Do not edit.
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from numpy.random import RandomState

from ._estimator import Estimator

class SACNet(Estimator):
    """Subdomain adaptation capsule network, for windows of a signal.

    Parameters
    ----------
    discrepancy : Literal["ljmmd", "jmmd", "lmmd", "mmd"], default="ljmmd"
        The loss between the domains: l is class by class, j is jointly with the softmax.
    lambda_ : float, default=1.0
        Weight of the adaptation loss. From 0 to 1e+06.
    warmup : float | Literal["auto"], default="auto"
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=0
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        discrepancy: Literal["ljmmd", "jmmd", "lmmd", "mmd"] = "ljmmd",
        lambda_: float = 1.0,
        warmup: float | Literal["auto"] = "auto",
        tuned: int = 0,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class ADADA(Estimator):
    """Adversarial adaptation with two adjustable discriminators.

    Parameters
    ----------
    lambda_ : float, default=0.1
        Weight of the adaptation loss. From 0 to 1e+06.
    square : float, default=0.1
        Weight of the square loss on the target. From 0 to 1e+06.
    adjust : Literal["yes", "no"], default="yes"
        Weight each target row by how far the discriminators disagree on it.
    warmup : float | Literal["auto"], default="auto"
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=0
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        lambda_: float = 0.1,
        square: float = 0.1,
        adjust: Literal["yes", "no"] = "yes",
        warmup: float | Literal["auto"] = "auto",
        tuned: int = 0,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class MCA(Estimator):
    """Fine-tuning on few labelled photos, held to the pretrained network by L-MMD.

    Parameters
    ----------
    penalty : Literal["l-mmd", "mmd", "kl", "bregman", "none"], default="l-mmd"
        What holds each tuned block to the pretrained one; none is plain fine-tuning.
    lambda_ : float, default=1.5
        Weight of the adaptation loss. From 0 to 1e+06.
    reference : str, default="target"
        The unlabelled photos that go through the frozen network: the target's, or a folder.
    warmup : float, default=0.0
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=2
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        penalty: Literal["l-mmd", "mmd", "kl", "bregman", "none"] = "l-mmd",
        lambda_: float = 1.5,
        reference: str = "target",
        warmup: float = 0.0,
        tuned: int = 2,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class SourceOnly(Estimator):
    """The network trained on the source alone.

    Parameters
    ----------
    warmup : float | Literal["auto"], default="auto"
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=0
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        warmup: float | Literal["auto"] = "auto",
        tuned: int = 0,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class DAN(Estimator):
    """Deep adaptation network: multi-kernel MMD.

    Parameters
    ----------
    lambda_ : float, default=1.0
        Weight of the adaptation loss. From 0 to 1e+06.
    warmup : float | Literal["auto"], default="auto"
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=0
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        lambda_: float = 1.0,
        warmup: float | Literal["auto"] = "auto",
        tuned: int = 0,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class JAN(Estimator):
    """Joint adaptation network: MMD of features and softmax.

    Parameters
    ----------
    lambda_ : float, default=1.0
        Weight of the adaptation loss. From 0 to 1e+06.
    warmup : float | Literal["auto"], default="auto"
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=0
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        lambda_: float = 1.0,
        warmup: float | Literal["auto"] = "auto",
        tuned: int = 0,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class DSAN(Estimator):
    """Deep subdomain adaptation network: MMD class by class.

    Parameters
    ----------
    lambda_ : float, default=1.0
        Weight of the adaptation loss. From 0 to 1e+06.
    warmup : float | Literal["auto"], default="auto"
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=0
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        lambda_: float = 1.0,
        warmup: float | Literal["auto"] = "auto",
        tuned: int = 0,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class DANN(Estimator):
    """Domain-adversarial network with gradient reversal.

    Parameters
    ----------
    lambda_ : float, default=1.0
        Weight of the adaptation loss. From 0 to 1e+06.
    warmup : float | Literal["auto"], default="auto"
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=0
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        lambda_: float = 1.0,
        warmup: float | Literal["auto"] = "auto",
        tuned: int = 0,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class ADDA(Estimator):
    """Adversarial discriminative adaptation: a second extractor for the target.

    Parameters
    ----------
    lambda_ : float, default=0.1
        Weight of the adaptation loss. From 0 to 1e+06.
    warmup : float | Literal["auto"], default="auto"
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=0
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        lambda_: float = 0.1,
        warmup: float | Literal["auto"] = "auto",
        tuned: int = 0,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...

class DeepCORAL(Estimator):
    """Matches the covariances of the features.

    Parameters
    ----------
    lambda_ : float, default=10.0
        Weight of the adaptation loss. From 0 to 1e+06.
    warmup : float | Literal["auto"], default="auto"
        Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam. From 0 to 1.
    tuned : int, default=0
        Last blocks of the ResNet that are trained. From 0 to 400.
    backbone : Literal["dense", "cnn", "resnet", "auto"], default="auto"
        dense for tables, cnn for windows of a signal, resnet for photos.
    layer : Literal["dense", "capsules", "auto"], default="auto"
        The adaptation layer; auto is capsules after the cnn.
    width : int, default=256
        Outputs of the adaptation layer; 16 make a capsule. From 1 to 8192.
    channels : int, default=1
        Values per instant in a window, for the cnn. From 1 to 4096.
    weights : str, default="timm/resnet50.a1_in1k"
        The ResNet: a hub name, a folder or a safetensors file.
    statistics : Literal["own", "pooled", "auto"], default="auto"
        Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn.
    epochs : int | Literal["auto"], default="auto"
        Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks. From 1 to 1e+06.
    batch : int, default=32
        Rows of each domain in a step. From 2 to 4096.
    optimizer : Literal["sgd", "adam", "auto"], default="auto"
        auto is Adam for the cnn and SGD otherwise.
    rate : float | Literal["auto"], default="auto"
        Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam. From 1e-09 to 1e+06.
    pace : float, default=0.1
        Learning rate of the tuned blocks, as a share of rate. From 0 to 10.
    decay : float | Literal["auto"], default="auto"
        Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam. From 0 to 1.
    device : Literal["cpu", "cuda", "wgpu"], default="cpu"
        Where to train; a GPU needs the cargo feature of its name.
    checkpoint : str, default="none"
        A folder in which to save progress, and from which to resume.
    preprocess : str | Sequence[str] | None, default=None
        Steps in place of the method's default ones, such as "l1,zscore", "pca:50" or "none".
    random_state : int | RandomState | None, default=0
        The seed. The same one gives the same result.
    n_jobs : int | None, default=None
        Threads; by default, one per core. Results do not depend on it.
    assess : bool, default=False
        Whether fit also judges how far to trust the predictions, in assessment_.
    costs : Literal["balanced"] | Mapping[Any, float] | None, default=None
        What it costs to miss a row of each label. With balanced, a rare class counts as much as a common one.
    threshold : Mapping[Any, float] | None, default=None
        One label, and the probability from which it is predicted.
    """

    def __init__(
        self,
        *,
        lambda_: float = 10.0,
        warmup: float | Literal["auto"] = "auto",
        tuned: int = 0,
        backbone: Literal["dense", "cnn", "resnet", "auto"] = "auto",
        layer: Literal["dense", "capsules", "auto"] = "auto",
        width: int = 256,
        channels: int = 1,
        weights: str = "timm/resnet50.a1_in1k",
        statistics: Literal["own", "pooled", "auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        batch: int = 32,
        optimizer: Literal["sgd", "adam", "auto"] = "auto",
        rate: float | Literal["auto"] = "auto",
        pace: float = 0.1,
        decay: float | Literal["auto"] = "auto",
        device: Literal["cpu", "cuda", "wgpu"] = "cpu",
        checkpoint: str = "none",
        preprocess: str | Sequence[str] | None = None,
        random_state: int | RandomState | None = 0,
        n_jobs: int | None = None,
        assess: bool = False,
        costs: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
    ) -> None: ...
