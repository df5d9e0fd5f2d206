from .data import Spectrum as Spectrum
from .data.classical import classical_estimates as classical_estimates
from .distributions.block_count import block_count_prior as block_count_prior
from .distributions.consistency import check_consistency as check_consistency
from .distributions.draws import draw_labels as draw_labels
from .distributions.draws import draw_matrix as draw_matrix
from .distributions.features import BetaBernoulli as BetaBernoulli
from .distributions.features import HomogeneousBernoulli as HomogeneousBernoulli
from .distributions.features import IndianBuffet as IndianBuffet
from .distributions.features import ProductForm as ProductForm
from .distributions.features import StableBetaScaled as StableBetaScaled
from .distributions.partitions import CouponCollector as CouponCollector
from .distributions.partitions import Ewens as Ewens
from .distributions.partitions import FiniteDirichlet as FiniteDirichlet
from .distributions.partitions import GibbsPartition as GibbsPartition
from .distributions.partitions import Gnedin as Gnedin
from .distributions.partitions import NormalizedGeneralizedGamma as NormalizedGeneralizedGamma
from .distributions.partitions import PitmanYor as PitmanYor
from .distributions.partitions import PoissonKingman as PoissonKingman
from .distributions.probability_functions import log_efpf as log_efpf
from .distributions.probability_functions import log_eppf as log_eppf
from .distributions.union import BuffetUnion as BuffetUnion
from .posterior import Posterior as Posterior
from .readers import read as read
from .readers import read_matrix as read_matrix
from .readers.tables import read_panel as read_panel

__version__: str
