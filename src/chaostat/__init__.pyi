# The public names. Type checkers read this file, and so does the lazy import at run time.
from . import systems as systems
from ._core.errors import (
    ChaostatWarning as ChaostatWarning,
    InputError as InputError,
    InputTypeError as InputTypeError,
    LimitError as LimitError,
    ResamplingError as ResamplingError,
)
from .api.analysis import (
    Analysis as Analysis,
    analyze as analyze,
    load_analyses as load_analyses,
    load_analysis as load_analysis,
)
from .api.bootstrap import Bootstrap as Bootstrap, bootstrap as bootstrap
from .api.embedding import (
    Embedding as Embedding,
    FalseNeighbors as FalseNeighbors,
    choose_embedding as choose_embedding,
    false_neighbors as false_neighbors,
    mutual_information as mutual_information,
)
from .api.entropies import (
    MultiscaleSampleEntropy as MultiscaleSampleEntropy,
    approximate_entropy as approximate_entropy,
    cross_sample_entropy as cross_sample_entropy,
    fuzzy_entropy as fuzzy_entropy,
    lempel_ziv as lempel_ziv,
    multiscale_sample_entropy as multiscale_sample_entropy,
    sample_entropy as sample_entropy,
)
from .api.features import features as features
from .api.forecasting import (
    Denoised as Denoised,
    Forecast as Forecast,
    denoise as denoise,
    forecast as forecast,
)
from .api.inference import (
    SurrogateTest as SurrogateTest,
    surrogate_test as surrogate_test,
    surrogates as surrogates,
)
from .api.interop import OrdinalFeatures as OrdinalFeatures, SeriesFeatures as SeriesFeatures
from .api.invariants import (
    CorrelationDimension as CorrelationDimension,
    CorrelationEntropy as CorrelationEntropy,
    DivergenceCurve as DivergenceCurve,
    Lyapunov as Lyapunov,
    LyapunovSpectrum as LyapunovSpectrum,
    correlation_dimension as correlation_dimension,
    correlation_entropy as correlation_entropy,
    correlation_sum as correlation_sum,
    divergence_curve as divergence_curve,
    lyapunov as lyapunov,
    lyapunov_spectrum as lyapunov_spectrum,
)
from .api.nonlinearity import (
    irreversibility as irreversibility,
    prediction_error as prediction_error,
)
from .api.ordinal.entropy import permutation_entropy as permutation_entropy
from .api.ordinal.images import (
    image_distribution as image_distribution,
    image_patterns as image_patterns,
    image_texture as image_texture,
)
from .api.ordinal.inference import (
    OrdinalInterval as OrdinalInterval,
    OrdinalTest as OrdinalTest,
    dependence_test as dependence_test,
    difference_test as difference_test,
    ordinal_interval as ordinal_interval,
)
from .api.ordinal.networks import (
    OrdinalNetwork as OrdinalNetwork,
    ordinal_network as ordinal_network,
    random_ordinal_network as random_ordinal_network,
)
from .api.ordinal.patterns import (
    ComplexityBounds as ComplexityBounds,
    MissingPatterns as MissingPatterns,
    OrdinalCounts as OrdinalCounts,
    OrdinalDistribution as OrdinalDistribution,
    complexity_bounds as complexity_bounds,
    minimum_dimension as minimum_dimension,
    missing_patterns as missing_patterns,
    ordinal_distance as ordinal_distance,
    ordinal_distribution as ordinal_distribution,
    ordinal_sequence as ordinal_sequence,
)
from .api.ordinal.variants import (
    amplitude_aware_entropy as amplitude_aware_entropy,
    conditional_entropy as conditional_entropy,
    multiscale_entropy as multiscale_entropy,
    weighted_permutation_entropy as weighted_permutation_entropy,
)
from .api.recurrence import (
    Poincare as Poincare,
    Recurrence as Recurrence,
    ReturnMap as ReturnMap,
    cross_recurrence as cross_recurrence,
    poincare as poincare,
    recurrence as recurrence,
    return_map as return_map,
    without_ectopic_beats as without_ectopic_beats,
)
from .api.resampling import Dynamics as Dynamics, fit_dynamics as fit_dynamics, resample as resample
from .api.scaling import (
    DFA as DFA,
    MultifractalDFA as MultifractalDFA,
    dfa as dfa,
    higuchi_dimension as higuchi_dimension,
    multifractal_dfa as multifractal_dfa,
)
from .io.reading import read_signal as read_signal

__version__: str
