#!/usr/bin/env bash
# seeds.sh PROGRAM FOLDER: has the program `infall` write small inputs, in a folder for each target.
set -euo pipefail
program=$(realpath "$1")
mkdir -p "$2"
seeds=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

infall() { OMP_NUM_THREADS=1 "$program" "$@" >log 2>&1 || { cat log >&2 && false; }; }
keep() { mkdir -p "$seeds/$1" && cp "${@:2}" "$seeds/$1"; }
joined() { cat "$1" && printf '<next>' && cat "$2"; }

cat >a.csv <<END
id,type,m,x,y,z,vx,vy,vz,eps
7,0,1,0,0,0,0,-0.1,0,0.1
3,4,0.5,1,0,0.25,0,0.7,0,0.1
9,1,0.25,-2,1,0,0.1,-0.4,0,0.2
END
for name in a.tipsy a.gadget a.gadget2 a.npy a.txt; do infall convert a.csv -o "$name"; done
for name in b.tipsy b.gadget; do infall convert a.csv --double -o "$name"; done
# GADGET-4's header for two types, counting one particle of type 1 with a mass of 2.
nulls() { head -c "$1" /dev/zero; }
block() { printf '%b' "$1" && nulls 3 && cat && printf '%b' "$1" && nulls 3; }
{
  { nulls 8 && printf '\1' && nulls 15 && printf '\1' && nulls 22 && printf '\100' && nulls 48; } | block '\0140'
  nulls 40 | block '\050'
  for _ in positions velocities; do nulls 12 | block '\014'; done
  nulls 4 | block '\04'
} >four.gadget
infall info four.gadget
keep tipsy ./*.tipsy
keep gadget ./*.gadget a.gadget2
keep npy a.npy

printf '\0\0\0\3\0\0\0\7\0\0\0\5\0\0\0\1' >binary.iord
joined a.tipsy a.tipsy.iord >ids.text
joined a.tipsy binary.iord >ids.binary
keep tipsy_ids ids.*

# Byte 128 is the header's number of files.
printf '\2' | dd of=a.gadget bs=1 seek=128 conv=notrunc status=none
joined a.gadget a.gadget >pieces
keep gadget_pieces pieces

printf 'Title\r\n"Mass [Msun]";x;y;z\r\n1,5;0;1D+02;3\r\n\r\n2;1,5-103;0;1\r\n' >b.csv
printf '0\n2\n0.5\n1 1 0 0 0 0 0 0\n2 1 -1 0 0 0 1 0 # note\n' >b.txt
printf '0 1 5.0 8 0 0 0 2 0\n2 1 0 0 4 5 6 0 0 7 0 0 0 0 0 0 0 0 0 0 0\n' >petar.txt
printf '#Mass_[Msun] x_[pc] y_[pc] z_[pc] vx_[km/s] vy_[km/s] vz_[km/s] Z\n9 1 0 0 4 5 6 1\n' >mcluster.txt
printf '# N = 1, t = 2.5\ntime,m,x_pc,y,z,U,V,W\nMyr,Msun,pc,pc,pc,km/s,km/s,km/s\n2.5,1,0,0,0,1,2,3\n' >units.csv
keep text ./*.csv ./*.txt
printf '# at redshift z=1\n# k P\n0.01 2e4\n0.1,5e3\n1;70\n' >power
keep power_table power

cat >gadget.layout <<END
attribute Header NumPart_ThisFile i 1 2 1 2
attribute Header NumPart_Total u 1 2 1 2
attribute Header NumFilesPerSnapshot i 0 1
attribute Header MassTable d 1 2 0.5
attribute Header BoxSize d 0 10
attribute Header Time d 0 0.5
attribute Header Redshift d 0 1
attribute Header Omega0 d 0 0.3
dataset PartType0 Coordinates f 1 3 1 2 3
dataset PartType0 Density f 2 1 2 7
dataset PartType0 InputRows u 1 1 1
dataset PartType1 InputRows u 1 2 0 2
dataset PartType1 Coordinates d 2 2 3 1 2 3 4
dataset PartType1 Velocities f 2 2 3 -1
dataset PartType1 ParticleIDs i 1 2 5 6
END
cat gadget.layout - >classes.layout <<END
attribute Parameters SofteningComovingClass0 d 0 0.5
attribute Parameters SofteningMaxPhysClass0 d 0 0.1
attribute Parameters SofteningClassOfPartType0 i 0 0
attribute Parameters SofteningClassOfPartType1 i 0 0
attribute Config INDIVIDUAL_GRAVITY_SOFTENING d 0 1
attribute Config LONG_X_BITS d 0 1
END
cat gadget.layout - >gizmo.layout <<END
attribute Header Kernel_Function_ID i 0 3
attribute Header Fixed_ForceSoftening_Keplerian_Kernel_Extent d 1 6 2.8
attribute Header DarkEnergyConstantW d 0 -0.9
END
cat gadget.layout - >swift.layout <<END
attribute Header Dimension i 0 3
attribute Cosmology Omega_nu_0 d 0 0.001
attribute Cosmology h d 0 0.7
END
cat gadget.layout - >own.layout <<END
attribute Infall FormatVersion i 0 1
attribute Infall Periodic i 0 1
attribute Infall MaxPhysicalSoftening d 1 2 0.1
attribute Infall PhysicalSofteningFrom d 0 0.25
END
cat >miluphpc.layout <<END
dataset / x d 2 2 2 1 2 3
dataset / v f 2 2 2 0
dataset / m d 1 2 1
dataset / rho d 1 2 1
dataset / time d 1 1 4
END
cat >ensemble.layout <<END
attribute Ensemble FormatVersion i 0 1
attribute Ensemble Bodies i 0 2
dataset Ensemble ID u 1 1 7
dataset Ensemble Time d 1 1 0
dataset Ensemble Status i 1 1 0
dataset Ensemble Mass d 2 1 2 1
dataset Ensemble Radius d 2 1 2 0
dataset Ensemble Position d 2 2 3 0 1
dataset Ensemble Velocity d 2 2 3 1 0
END
keep hdf5 ./*.layout

for integrator in leapfrog hermite4; do
  infall run a.npy --softening 0.1 --integrator "$integrator" --t-end 0.125 --dt 0.125 -o "$integrator"
  cp "$integrator/checkpoint" "$integrator.checkpoint"
  keep checkpoint "$integrator.checkpoint"
done

bodies='m=1,radius=0.01;m=1e-3,a=1,e=0.1,i=90;m=1e-3,a=2,peri=30'
for name in systems.txt systems.csv; do
  rm -f events
  infall ensemble --body "$bodies" --clones 2 --t-end 7 --transits --snapshot-every 5 --resume \
    --log events -o "$name"
done
printf 'system,m [Mjup],a [au],e,i [rad],node,peri,mean_anomaly\nb,1e3\nb,1,1,0.1,1,0,0,9\n' >orbits
keep swarm_text systems.txt
printf 'm,A,EC,IN,epoch\nMsun,au,,deg\n1\n0,1,0.1,5,2451545\n' >horizons
keep body_table systems.csv orbits horizons
keep event_log events
keep ensemble_checkpoint systems.txt.checkpoint

printf 'nfw,mass=2,scale=1,centre=0:0:1' >nfw
printf 'type=logarithmic,speed=1,y_ratio=0.9' >halo
printf 'milky-way,speed=230km/s,waypoints=0:0:0:0/1:1:0:0,growth-times=0:1Gyr' >galaxy
printf 'nfw,m200=1e11Msun,concentration=9,velocity=0:1:0,friction=true' >satellite
keep external nfw halo galaxy satellite
printf 't [Gyr],x [kpc],y,z,vx,vy,vz\n0,1,0,0,0,1,0\n1,1,1,0,0,1,0\n' >way
keep path_table way
printf '2.5e2 (km/s)^2 / kpc * Myr' >speed
keep quantity speed
printf '%s<next>a2=1.2:2:10,e2=0:0.5:5<next>a1=0.01,peri1=0:360' "$bodies" >grid
keep generator grid
