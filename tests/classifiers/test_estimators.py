import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from croptwin.classifiers.estimators import LSTSVM, SRLSTSVM, SVM, TWSVM
from croptwin.classifiers.kernels import KERNELS

ESTIMATORS = [LSTSVM(), SRLSTSVM(), TWSVM(), SVM(), SVM(multiclass="one-vs-rest"), SVM(multiclass="joint")]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_scikit_learns_estimator_checks_pass(estimator):
    check_estimator(estimator, on_skip=None)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_every_kernel_works_in_a_searched_pipeline_with_named_classes(estimator):
    samples, classes = load_wine(return_X_y=True)
    names = np.array(["rice", "millet", "cotton"])[classes]
    pipeline = make_pipeline(StandardScaler(), estimator)
    search = GridSearchCV(pipeline, {f"{pipeline.steps[-1][0]}__kernel": KERNELS}, cv=3, error_score="raise")
    assert search.fit(samples, names).cv_results_["mean_test_score"].min() > 0.9
    assert set(search.predict(samples)) == set(names)


def test_svm_predicts_as_scikit_learns_does_on_unscaled_samples_far_from_the_origin():
    samples, classes = load_wine(return_X_y=True)
    samples += 1e6
    ours, theirs = (estimator.fit(samples[::2], classes[::2]) for estimator in (SVM(penalty=5), SVC(C=5)))
    np.testing.assert_array_equal(ours.predict(samples), theirs.predict(samples))


def test_reduction_shrinks_the_basis():
    samples, classes = load_wine(return_X_y=True)
    assert len(SRLSTSVM(reduction_rate=0.6, basis_size=100).fit(samples, classes).machine_.basis) == 40


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (LSTSVM(kernel="gaussian"), "kernel"),
        (SRLSTSVM(reduction_rate=1), "reduction_rate"),
        (TWSVM(penalty=0), "penalty"),
        (SVM(multiclass="ovo"), "multiclass"),
        (SVM(gamma=-1), "gamma"),
    ],
)
def test_a_bad_parameter_is_named(estimator, name):
    with pytest.raises(ValueError, match=name):
        estimator.fit([[0], [1]], [0, 1])
